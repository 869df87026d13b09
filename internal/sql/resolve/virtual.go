package resolve

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// RowID is the column that a table has beyond those that * returns.
const RowID = "rowid"

// ShowRowIDs adds RowID to the row type of each table of which its SELECT reads alias.rowid, unless a
// star or a NATURAL JOIN would then see that column too. It must be called before any question.
func (s *Resolver) ShowRowIDs() {
	isRowID := func(n *ast.Node) bool {
		return len(n.ColumnPath()) == 2 && ast.SameName(n.Name(), RowID)
	}
	if !s.Query.Contains(isRowID) {
		return
	}
	s.rowIDs = map[*ast.Node]bool{}
	for _, place := range s.Selects {
		node := place.Node
		if ast.AnyContains(node.SelectList(), func(n *ast.Node) bool { return n.Class() == ast.ClassStar }) ||
			node.From().Contains(func(n *ast.Node) bool { return n.JoinMatch() == ast.MatchNatural }) {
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
	s.awaitProbe(s.leaves[table])
	rowType := s.leaves[table].rowType
	if !s.rowIDs[table] || hasColumn(rowType, RowID) {
		return rowType
	}
	return &binder.RowType{ID: rowType.ID, Columns: append(slices.Clip(rowType.Columns), binder.Column{Name: RowID, Type: column.Of(column.BigInt)})}
}

func hasColumn(rowType *binder.RowType, name string) bool {
	return slices.ContainsFunc(rowType.Columns, func(c binder.Column) bool { return ast.SameName(c.Name, name) })
}

// fileColumns are those that a reader of files has beyond the ones that * returns.
var fileColumns = []string{"filename", "file_index", "file_row_number"}

// CheckVirtualColumns returns an Unsupported error if a bare name may stand for a column that * does not
// return, and also for something else. A stub lacks that column, so there the name would find the other.
func (s *Resolver) CheckVirtualColumns() error {
	bareName := func(n *ast.Node) string {
		name := ast.Fold(n.Name())
		if len(n.ColumnPath()) != 1 || name != RowID && !slices.Contains(fileColumns, name) {
			return ""
		}
		return name
	}
	if !s.Query.Contains(func(n *ast.Node) bool { return bareName(n) != "" }) {
		return nil
	}
	for _, place := range s.Selects {
		for _, table := range place.Node.From().JoinedTables() {
			var name string
			if s.IsLeaf(table) && ast.AnyContains(place.Node.Clauses(), func(n *ast.Node) bool {
				name = bareName(n)
				return name != "" && s.hasVirtualColumn(s.leaves[table], name) && s.hasOtherMeaning(name)
			}) {
				return fault.Unsupported("the name %s, which may be a virtual column of %s", name, Alias(table))
			}
		}
	}
	return nil
}

func (s *Resolver) hasVirtualColumn(l *leaf, name string) bool {
	kind := s.origin(l).kind
	switch {
	case hasColumn(l.rowType, name):
		return false
	case name == RowID:
		return kind == fromCatalog
	}
	return kind == fromFile || strings.HasPrefix(ast.Fold(l.name()), "read_") || ast.SameName(l.name(), "parquet_scan")
}

// hasOtherMeaning reports whether a name is that of an alias or of an ordinary column anywhere in the query.
func (s *Resolver) hasOtherMeaning(name string) bool {
	isName := func(other string) bool { return ast.SameName(other, name) }
	aliased := s.Query.Contains(func(n *ast.Node) bool {
		return isName(n.Alias()) || slices.ContainsFunc(n.ColumnAliases(), isName) ||
			slices.ContainsFunc(n.Renamings(), func(r ast.Renaming) bool { return isName(r.To) }) ||
			slices.ContainsFunc(n.CTEs(), func(cte ast.CTE) bool { return slices.ContainsFunc(cte.Columns(), isName) })
	})
	return aliased || slices.ContainsFunc(s.distinct, func(l *leaf) bool {
		s.awaitProbe(l)
		return hasColumn(l.rowType, name)
	})
}
