package normalize

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// itemsOf returns the select list of a block as expressions that are valid in its WHERE clause too.
func itemsOf(b *block.Block) []*ast.Node {
	items := seq.Map(b.Scope.ExpandStars(b.Select.SelectList()), func(item *ast.Node) *ast.Node { return b.Scope.Spelled(item.As("")) })
	if slices.Contains(items, nil) {
		fault.Refuse("a column that only * can read")
	}
	return items
}

// substituted returns a resolved expression over a subquery with that subquery's items for its columns.
func substituted(outer *block.Block, resolved *ast.Node, item func(position int) *ast.Node) *ast.Node {
	return resolved.Rewrite(func(n *ast.Node) *ast.Node {
		if n.Class() == ast.ClassLambda {
			fault.Refuse("a lambda, whose parameter might hide a name in an item")
		}
		f, members, isField := outer.FieldAt(n)
		if !isField {
			return nil
		}
		if len(members) > 0 {
			fault.Refuse("a member of an item")
		}
		return item(f.Position).As(n.Alias())
	})
}
