package recplan

import (
	"cmp"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// An anchor with more tables is left to DuckDB's join order, and one with more rows to its VALUES.
const (
	mostAnchorTables = 2
	mostAnchorValues = 8
)

// anchorParts returns the step's part for each table of the anchor, and whether the anchor is simple and
// needs nothing to be fed for it alone: no table but a pin, and no column of boxes.
func (r *recursion) anchorParts(anchor *ast.Node) (map[*ast.Node]*part, bool) {
	tables, shared := r.outermostParts(), map[*ast.Node]*part{}
	foreign := anchor.Contains(func(n *ast.Node) bool {
		if !n.IsTable(ast.TableBase) && !r.resolver.IsLeaf(n) {
			return n.IsTable(ast.TableCall) || n.IsTable(ast.TablePivot) || n.IsTable(ast.TableShow) || len(n.ValueRows()) > mostAnchorValues
		}
		shared[n] = sameTable(r.resolver, tables, n)
		if r.resolver.Pinned(n) != nil { // which is never fed
			shared[n] = cmp.Or(shared[n], &part{node: n, name: resolve.Alias(n), repeats: r.resolver.Repeats(n), rowType: r.resolver.RowType(n)})
			return false
		}
		return shared[n] == nil || slices.ContainsFunc(must(shared[n].rowType()).Columns, func(c binder.Column) bool {
			return c.Type.Boxed() && mayRead(anchor, c.Name) && !mayRead(r.step(), c.Name)
		})
	})
	return shared, !foreign && len(shared) <= mostAnchorTables
}

// outermostParts returns the parts of the step that lie in no other.
func (r *recursion) outermostParts() []*part {
	var parts []*part
	r.walk(r.step(), func(n *ast.Node) bool {
		p := r.parts[n]
		if p != nil {
			parts = append(parts, p)
		}
		return p == nil
	})
	return parts
}

// mayRead reports whether a query names a column, or has a star.
func mayRead(query *ast.Node, name string) bool {
	isName := func(other string) bool { return ast.SameName(other, name) }
	return query.Contains(func(n *ast.Node) bool {
		return n.Class() == ast.ClassStar || slices.ContainsFunc(slices.Concat(n.ColumnPath(), n.Using()), isName)
	})
}
