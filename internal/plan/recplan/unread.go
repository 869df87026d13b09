package recplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// unread returns the positions of the CTE's columns that the rest of the query cannot be reading,
// since it neither names them nor takes a row as a whole.
func (l *lowering) unread() algebra.Set {
	named := map[string]bool{}
	l.resolver.Query.Walk(func(n *ast.Node) bool {
		for _, name := range slices.Concat(n.ColumnPath(), n.Using()) {
			named[ast.Fold(name)] = true
		}
		if n.Class() == ast.ClassColumn {
			named["."+ast.Fold(n.Name())] = true // as the last part it may also stand for a table
		}
		return n != l.cte.Definition
	})
	if l.mayBeReadUnseen() || !distinct(l.names) || slices.ContainsFunc(l.cte.Uses, func(use *ast.Node) bool {
		return named["."+ast.Fold(resolve.Alias(use))] || !l.readByName(use)
	}) {
		return nil
	}
	var positions algebra.Set
	for position, name := range l.names {
		if !named[ast.Fold(name)] {
			positions = positions.With(position)
		}
	}
	return positions
}

// mayBeReadUnseen reports whether the query has a table macro or query(), which may read the CTE out of sight.
func (r *recursion) mayBeReadUnseen() bool {
	plain := []string{"range", "generate_series", "unnest", "read_parquet", "read_csv"}
	return r.resolver.Query.Contains(func(n *ast.Node) bool {
		return n.IsTable(ast.TableCall) && !holds(r.cte.Query(), n) && !slices.Contains(plain, ast.Fold(n.Function().Name())) && !binder.IsPlaceholder(n)
	})
}

// readByName reports whether the SELECTs over a table reference can reach its columns only by their names.
func (l *lowering) readByName(use *ast.Node) bool {
	wholesale := func(n *ast.Node) bool {
		return n.Class() == ast.ClassStar || n.Class() == ast.ClassPositional || n.JoinMatch() == ast.MatchNatural ||
			n.IsTable(ast.TablePivot) || n.IsTable(ast.TableShow) || n.IsTable(ast.TableJoin) && n.Alias() != ""
	}
	reader := l.readerOf(use)
	return reader != nil && len(use.ColumnAliases()) == 0 && !reader.WithCTEs().Contains(wholesale)
}
