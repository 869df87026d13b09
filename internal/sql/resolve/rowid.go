package resolve

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// RowID is the column that a table has beyond those that * returns.
const RowID = "rowid"

// ShowRowIDs adds RowID to the row type of each table of which its SELECT reads alias.rowid, unless a
// star or a NATURAL JOIN would then see that column too. It must be called before any question.
func (s *Resolver) ShowRowIDs() {
	isRowID := func(n *ast.Node) bool {
		names := n.List("column_names")
		return len(names) == 2 && ast.SameName(names[1].Value(), RowID)
	}
	if !s.Query.Contains(isRowID) {
		return
	}
	s.rowIDs = map[*ast.Node]bool{}
	for _, place := range s.Selects {
		node := place.Node
		if node.Get("select_list").Contains(func(n *ast.Node) bool { return n.Class() == ast.ClassStar }) ||
			node.From().Contains(func(n *ast.Node) bool { return n.Text("ref_type") == "NATURAL" }) {
			continue
		}
		node.From().Walk(func(table *ast.Node) bool {
			if table.IsTable(ast.TableBase) && s.IsLeaf(table) && !IsFile(table) {
				s.rowIDs[table] = node.Contains(func(n *ast.Node) bool { return isRowID(n) && ast.SameName(n.Path()[0], Alias(table)) })
			}
			return table.IsTable(ast.TableJoin)
		})
	}
}

// referenceRowType returns the columns of a leaf as one reference sees them, before it renames any.
func (s *Resolver) referenceRowType(table *ast.Node) *binder.RowType {
	rowType, _ := s.leafRowType(s.leaves[table])
	if !s.rowIDs[table] || slices.ContainsFunc(rowType.Columns, func(c binder.Column) bool { return ast.SameName(c.Name, RowID) }) {
		return rowType
	}
	return &binder.RowType{ID: rowType.ID, Columns: append(slices.Clip(rowType.Columns), binder.Column{Name: RowID, Type: column.Of(column.BigInt)})}
}
