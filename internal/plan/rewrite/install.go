package rewrite

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// Install implements binder.Host. It returns SELECT * FROM a placeholder.
func (r *rewriter) Install(operation binder.Operation) *ast.Node {
	r.operations = append(r.operations, operation)
	rowType := &binder.RowType{Columns: operation.Columns}
	rowType.Columns = resolve.Rename(rowType.Columns, rowType.Names()) // which numbers a name that is there twice
	return resolve.AsQuery(binder.Placeholder(len(r.operations)-1, r.Table(rowType), operation.Inputs))
}

// installAll has the host install the operation of each placeholder in a query.
func (r *rewriter) installAll(query *ast.Node) *ast.Node {
	return query.Rewrite(func(n *ast.Node) *ast.Node {
		switch from := n.From(); {
		case binder.IsPlaceholder(from) && from.Alias() == "" && n.Equal(resolve.AsQuery(from)):
			return r.install(from)
		case binder.IsPlaceholder(n):
			return ast.Derived(r.install(n)).As(n.Alias()).WithColumnAliases(n.ColumnAliases()...)
		}
		return nil
	})
}

func (r *rewriter) install(placeholder *ast.Node) *ast.Node {
	number, inputs := binder.ReadPlaceholder(placeholder)
	operation := r.operations[number]
	operation.Inputs = slices.Clone(operation.Inputs)
	for i, input := range inputs {
		operation.Inputs[i].Query = r.installAll(input)
	}
	return r.Host.Install(operation)
}
