package recplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// tableFilters returns, for each fed table of a SELECT, the conditions that compare its columns with
// constants. DuckDB applies these as it scans, often without reading the rows that fail them.
func (r *recursion) tableFilters(query *ast.Node) map[*ast.Node][]*ast.Node {
	if query.Type() != ast.QuerySelect || query.Get("sample") != nil {
		return nil
	}
	filters := map[*ast.Node][]*ast.Node{}
	merged := query.From().Contains(func(n *ast.Node) bool { return n.Text("ref_type") == "NATURAL" || len(n.List("using_columns")) > 0 })
	// descend takes the conditions that a row of from must meet to be of any account.
	var descend func(from *ast.Node, conditions []*ast.Node)
	descend = func(from *ast.Node, conditions []*ast.Node) {
		if !from.IsTable(ast.TableJoin) {
			if p := r.parts[from]; p != nil && from.IsTable(ast.TableBase) {
				table := filtered{resolve.Alias(from), must(p.rowType()).Columns, merged}
				filters[from] = slices.DeleteFunc(slices.Clone(conditions), func(c *ast.Node) bool { return !table.decides(c) })
			}
			return
		}
		on := from.Get("condition").Conjuncts()
		if !slices.Contains([]string{"REGULAR", "CROSS", "NATURAL"}, from.Text("ref_type")) {
			return
		}
		switch from.Text("join_type") {
		case "INNER":
			descend(from.Get("left"), slices.Concat(on, conditions))
			descend(from.Get("right"), slices.Concat(on, conditions))
		case "LEFT", "SEMI", "ANTI":
			descend(from.Get("left"), conditions)
			descend(from.Get("right"), on)
		}
	}
	descend(query.From(), query.Where().Conjuncts())
	return filters
}

// filtered is a table as the conditions of a SELECT see it.
type filtered struct {
	alias   string
	columns []binder.Column
	// merged says that USING may make a bare name stand for another table's column.
	merged bool
}

// decides reports whether a condition reads only this table, and cannot fail on any of its rows.
func (f filtered) decides(condition *ast.Node) bool {
	children := condition.List("children")
	switch {
	case condition.Class() == ast.ClassConjunction, condition.Type() == ast.Not:
		return !slices.ContainsFunc(children, func(child *ast.Node) bool { return !f.decides(child) })
	case condition.Class() == ast.ClassComparison:
		left, right := condition.Get("left"), condition.Get("right")
		return f.compares(left, right) || f.compares(right, left)
	case condition.Class() == ast.ClassBetween:
		return f.compares(condition.Get("input"), condition.Get("lower"), condition.Get("upper"))
	case slices.Contains([]string{ast.In, ast.NotIn, ast.IsNull, ast.IsNotNull}, condition.Type()):
		return f.compares(children[0], children[1:]...)
	}
	t := f.typeOf(condition)
	return t != nil && t.ID == column.Boolean
}

// compares reports whether value is a column that needs no cast which can fail to meet the constants.
func (f filtered) compares(value *ast.Node, constants ...*ast.Node) bool {
	t := f.typeOf(value)
	return t != nil && !slices.ContainsFunc(constants, func(constant *ast.Node) bool {
		kind := constant.Get("literal").Text("kind")
		_, _, integer := t.IntegerRange()
		switch {
		case kind == "STRING": // it takes the type of the column
			return false
		case integer || t.Floating():
			return kind != "INTEGER" && (kind != "NUMERIC" || integer)
		case t.ID == column.Boolean:
			return kind != "BOOLEAN"
		}
		return constant.Class() != ast.ClassCast || constant.Get("child").Class() != ast.ClassConstant ||
			!ast.SameName(constant.Get("type_expr").Name(), string(t.ID)) || len(constant.Get("type_expr").List("children")) > 0
	})
}

// typeOf returns the type of the table's column that n names, or nil.
func (f filtered) typeOf(n *ast.Node) *column.Type {
	path := n.Path()
	mine := len(path) == 1 && !f.merged || len(path) == 2 && ast.SameName(path[0], f.alias)
	if n.Class() != ast.ClassColumn || !mine {
		return nil
	}
	if at := slices.IndexFunc(f.columns, func(c binder.Column) bool { return ast.SameName(c.Name, n.Name()) }); at >= 0 {
		return f.columns[at].Type
	}
	return nil
}
