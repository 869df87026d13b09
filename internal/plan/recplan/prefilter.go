package recplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// prefilter is a copy of what the CTE's one reader asks of its rows. The reader stays as it is, so the plan
// may apply any part of that. It saves returning rows, and lets the rules see what is sought.
type prefilter struct {
	// query is SELECT * with conditions, and perhaps with the reader's ORDER BY and LIMIT.
	query *ast.Node
	// exact says that the reader takes just the rows which meet these conditions.
	exact bool
}

func (r *recursion) findPrefilter() *prefilter {
	if len(r.cte.Uses) != 1 || r.mayBeReadUnseen() {
		return nil
	}
	use := r.cte.Uses[0]
	reader := r.readerOf(use)
	if reader == nil || reader.Sample() != nil || use.Sample() != nil || len(use.ColumnAliases()) > 0 || !filteredAlone(reader.From(), use) {
		return nil
	}
	all := reader.Where().Conjuncts()
	own := slices.DeleteFunc(slices.Clone(all), func(condition *ast.Node) bool { return !r.readsOnly(condition, use, reader) })
	filter := &prefilter{query: ast.Select(use, ast.Star()).WithWhere(own...), exact: reader.From() == use && len(own) == len(all)}
	switch {
	case filter.exact && r.takesTop(reader, use):
		filter.query = filter.query.WithModifiers(reader.Modifiers()...)
	case len(own) == 0:
		return nil
	}
	return filter
}

// filteredAlone reports whether a WHERE clause has the same effect on a table before the joins of FROM.
func filteredAlone(from, table *ast.Node) bool {
	if !from.IsTable(ast.TableJoin) {
		return from == table
	}
	if from.JoinMatch() != ast.MatchRegular && from.JoinMatch() != ast.MatchCross {
		return false
	}
	keepsLeft := slices.Contains([]ast.JoinType{ast.JoinInner, ast.JoinLeft, ast.JoinSemi, ast.JoinAnti}, from.JoinType())
	return keepsLeft && filteredAlone(from.Left(), table) || from.JoinType() == ast.JoinInner && filteredAlone(from.Right(), table)
}

// readsOnly reports whether all the names in an expression of the reader are sure to be columns of the CTE.
func (r *recursion) readsOnly(e, use, reader *ast.Node) bool {
	merged := reader.From().Contains(func(n *ast.Node) bool { return len(n.Using()) > 0 })
	return !e.Contains(func(n *ast.Node) bool {
		path := n.ColumnPath()
		named := func(name string) bool { return ast.SameName(name, n.Name()) }
		switch {
		case n.Class() != ast.ClassColumn:
			return slices.Contains([]string{ast.ClassSubquery, ast.ClassStar, ast.ClassPositional, ast.ClassLambda}, n.Class())
		case len(path) == 2:
			return !ast.SameName(path[0], resolve.Alias(use))
		case len(path) > 2 || merged:
			return true
		}
		// Any other name is an alias or an outer column, and then the copy does not bind.
		alone := reader.From() == use && !slices.ContainsFunc(reader.SelectList(), func(item *ast.Node) bool { return named(item.Alias()) })
		return !alone && !slices.ContainsFunc(r.evidentNames(), named)
	})
}

// evidentNames returns the names of those columns of the CTE that its text shows.
func (r *recursion) evidentNames() []string {
	names, items := r.cte.Columns(), r.cte.Query().Left().SelectList()
	if ast.AnyContains(items, func(n *ast.Node) bool { return n.Class() == ast.ClassStar }) {
		return names
	}
	for _, item := range items[min(len(names), len(items)):] {
		if item.Alias() != "" {
			names = append(names, item.Alias())
		} else if item.Class() == ast.ClassColumn {
			names = append(names, item.Name())
		}
	}
	return names
}

// takesTop reports whether a reader is ORDER BY columns of the CTE with a LIMIT, and has a row for each of theirs.
func (r *recursion) takesTop(reader, use *ast.Node) bool {
	modifiers := reader.Modifiers()
	if len(modifiers) != 2 || modifiers[0].Type() != ast.ModifierOrder || modifiers[1].Type() != ast.ModifierLimit {
		return false
	}
	if aggregates(reader) || reader.Having() != nil || reader.WithCTEs().Contains(mayShowOrder) || !r.readsOnly(modifiers[0], use, reader) {
		return false
	}
	// In ORDER BY, an alias comes before a column, and a number is a position.
	renames := func(n *ast.Node) bool { return len(n.Replacements())+len(n.Renamings()) > 0 || n.IsColumns() }
	return !ast.AnyContains(reader.SelectList(), renames) && !modifiers[0].Contains(func(n *ast.Node) bool {
		isAlias := slices.ContainsFunc(reader.SelectList(), func(item *ast.Node) bool { return item.Alias() != "" && ast.SameName(item.Alias(), n.Name()) })
		return n.Class() != "" && n.Class() != ast.ClassColumn || isAlias
	})
}

// loosen leaves the sorting of a prefilter to the reader, and keeps the plan from raising its errors early.
func (l *lowering) loosen(filter *prefilter) {
	summary := &l.plan.Summary.Query
	algebra.Walk(summary.Node, func(n algebra.Node) {
		switch n := n.(type) {
		case *algebra.Limit:
			if sort, ok := n.Input.(*algebra.Sort); ok {
				l.plan.Top = &algebra.Top{Order: sort.Orders[0], Rows: n.Count + n.Offset}
			}
		case *algebra.Filter:
			n.Conditions = slices.DeleteFunc(n.Conditions, func(condition *expr.Expr) bool { return !filter.exact && failsByRow(condition) })
		}
	})
	for n := summary.Node; len(n.Children()) > 0; n = *n.Children()[0] {
		if sort, ok := n.(*algebra.Sort); ok {
			summary.Node = sort.Input
		}
	}
}
