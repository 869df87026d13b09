package recplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// scope is how much of the query around a recursive CTE one attempt at a plan takes on.
type scope struct {
	// summary is nil, or a SELECT with all readings of the CTE in it, whose rows the plan returns.
	summary *ast.Node
	// asSet says that the summary is the subquery of an IN, so that each of its rows is needed only once.
	asSet bool
	// forRules says that DuckDB would compute the summary at least as fast, unless a rule makes use of it.
	forRules bool
	// absorbed are the other recursive CTEs that the summary computes.
	absorbed []*resolve.CTE
	// prefilter is nil, or a SELECT of the CTE's rows that its one reader may need.
	prefilter *prefilter
	anchor    anchorMode
}

// anchorMode says who computes the anchor.
type anchorMode int

const (
	// anchorShared is quiver if it needs only the step's tables, and otherwise DuckDB.
	anchorShared anchorMode = iota
	// anchorFed is DuckDB.
	anchorFed
	// anchorCorrelated is quiver, because the CTE reads columns of the summary.
	anchorCorrelated
)

const (
	// A summary joins the result with at most so many tables, and reads at most so many in all. Larger joins
	// are better ordered by DuckDB, or by the join operator.
	mostJoinedTables, mostSummaryTables = 2, 4
	// A table of up to so many rows costs next to nothing to feed.
	smallTableRows = 100_000
)

// scopes returns those to try, the widest first.
func (r *recursion) scopes() []scope {
	if lateral := r.lateralScope(); lateral != nil {
		return []scope{*lateral}
	}
	var all []scope
	if whole := r.summaryScope(); whole != nil {
		all = append(all, *whole)
	}
	if filter := r.findPrefilter(); filter != nil {
		all = append(all, scope{prefilter: filter})
	}
	if len(all) == 0 {
		all = append(all, scope{})
	}
	return append(all, scope{anchor: anchorFed})
}

// summaryScope finds a SELECT that aggregates the CTE, or that reads a second recursion over it.
func (r *recursion) summaryScope() *scope {
	if !r.canMove() {
		return nil
	}
	found, uses := &scope{}, r.cte.Uses
	if follower := r.follower(); follower != nil {
		found.absorbed, uses = []*resolve.CTE{follower}, follower.Uses
	}
	if len(uses) != 1 || uses[0].Sample() != nil {
		return nil
	}
	found.summary = r.reducerAbove(r.readerOf(uses[0]))
	if found.summary != nil && !reduces(found.summary) && found.absorbed == nil {
		found.asSet, found.forRules = r.feedsIn(found.summary), true
		if !found.asSet {
			found.summary = r.firstRowsAbove(found.summary)
		}
	}
	if found.summary == nil || !r.isSelfContained(found) {
		return nil
	}
	if r.joinsOf(found.summary) > mostJoinedTables || slices.ContainsFunc(r.tablesOf(found.summary), func(table *ast.Node) bool { return !r.worthFeeding(table) }) {
		return nil
	}
	return found
}

// feedsIn reports whether a SELECT, with no order or limit, is the subquery of IN or ANY.
func (p *planner) feedsIn(query *ast.Node) bool {
	return len(query.Modifiers()) == 0 && p.resolver.Query.Contains(func(n *ast.Node) bool { return n.SubqueryKind() == ast.SubqueryAny && n.Subquery() == query })
}

// firstRowsAbove returns the SELECT that may take the first of each group of another's rows, or nil.
func (p *planner) firstRowsAbove(query *ast.Node) *ast.Node {
	if query.Qualify() != nil || query.Modifier(ast.ModifierDistinct) != nil && query.Modifier(ast.ModifierOrder) != nil {
		return query
	}
	numbers := ast.AnyContains(query.SelectList(), func(n *ast.Node) bool { return n.Class() == ast.ClassWindow && ast.SameName(n.Name(), "row_number") })
	if outer := p.enclosing(query); numbers && len(query.CTEs()) == 0 && outer.From().Subquery() == query && outer.Where() != nil {
		return outer
	}
	return nil
}

// follower returns the recursive CTE that has all readings of a keyed one and reads no other table, as
// the walk back along a route does; or nil.
func (r *recursion) follower() *resolve.CTE {
	if len(r.cte.Query().KeyTargets()) == 0 {
		return nil
	}
	for _, other := range r.resolver.CTEs {
		outside := func(use *ast.Node) bool { return !holds(other.Query(), use) }
		if other == r.cte || !other.Recursive() || other.InStep || slices.ContainsFunc(r.cte.Uses, outside) {
			continue
		}
		if len(r.tablesOf(other.Query())) == 0 && len(other.Query().CTEs()) == 0 && other.Query().Left().Where() != nil {
			return other
		}
	}
	return nil
}

// lateralScope returns the SELECT whose columns the CTE reads, or nil if it reads none. DuckDB's binder
// makes one recursion of those for all its rows, with their values as further columns.
func (r *recursion) lateralScope() *scope {
	var outermost *ast.Node
	for inner := r.cte.Owner; ; {
		outer := r.enclosing(inner)
		if outer == nil {
			break
		}
		if !holds(outer.From().JoinedTables()[0], inner) {
			outermost = outer
		}
		inner = outer
	}
	if outermost == nil || !r.canMove() {
		return nil
	}
	if _, err := r.resolver.RowType(r.wholeCTE())(); err == nil {
		return nil
	}
	found := &scope{summary: r.reducerAbove(outermost), anchor: anchorCorrelated}
	for _, other := range r.resolver.CTEs {
		if other != r.cte && other.Recursive() && holds(found.summary.WithCTEs(), other.Definition) {
			found.absorbed = append(found.absorbed, other)
		}
	}
	if !r.isSelfContained(found) || r.call.Mode == binder.Auto && len(r.tablesOf(found.summary)) > mostSummaryTables+len(r.tablesOf(r.cte.Query())) {
		return nil
	}
	return found
}

// canMove reports whether the inputs of the CTE mean the same at any later place in the query.
func (r *recursion) canMove() bool {
	var names []string
	leaves := map[string]bool{}
	r.resolver.Query.Walk(func(n *ast.Node) bool {
		for _, cte := range n.CTEs() {
			names = append(names, cte.Name)
		}
		if r.resolver.IsLeaf(n) {
			leaves[ast.Fold(n.Name())] = true
		}
		return true
	})
	return distinct(names) && !slices.ContainsFunc(names, func(name string) bool { return leaves[ast.Fold(name)] }) && len(r.cte.Query().CTEs()) == 0
}

// isSelfContained reports whether a summary runs once, and has no recursion in it that is planned apart.
func (r *recursion) isSelfContained(s *scope) bool {
	inStep := slices.ContainsFunc(r.resolver.Selects, func(found resolve.Select) bool { return found.Node == s.summary && found.InStep })
	return !inStep && !s.summary.WithCTEs().Contains(func(n *ast.Node) bool {
		reference, ok := r.resolver.Reference(n)
		return n.Sample() != nil || ok && reference.CTE != r.cte && reference.CTE.Recursive() && !reference.CTE.InStep && !slices.Contains(s.absorbed, reference.CTE)
	})
}

// reducerAbove returns the nearest SELECT that reduces the rows of one, itself included, by way of subqueries
// in FROM. If there is none it returns that one.
func (r *recursion) reducerAbove(inner *ast.Node) *ast.Node {
	for s := inner; s != nil; {
		if reduces(s) {
			return s
		}
		outer := r.enclosing(s)
		definesOthers := slices.ContainsFunc(s.CTEs(), func(cte ast.CTE) bool { return cte.Definition != r.cte.Definition })
		derives := func(table *ast.Node) bool { return table.Subquery() == s }
		if outer == nil || definesOthers || len(s.Modifiers()) > 0 || !slices.ContainsFunc(outer.From().JoinedTables(), derives) {
			break
		}
		s = outer
	}
	return inner
}

// enclosing returns the innermost SELECT that has a query in one of its clauses other than WITH, or nil.
func (p *planner) enclosing(query *ast.Node) *ast.Node {
	for _, s := range slices.Backward(p.resolver.Selects) {
		if s.Node == query || !holds(s.Node, query) {
			continue
		}
		if holds(s.Node.WithClause(), query) {
			return nil
		}
		return s.Node
	}
	return nil
}

func holds(tree, node *ast.Node) bool {
	return tree.Contains(func(n *ast.Node) bool { return n == node })
}

// tablesOf returns the references of a query to tables, and to CTEs outside it that are not recursive.
func (r *recursion) tablesOf(query *ast.Node) []*ast.Node {
	var tables []*ast.Node
	body := query.WithCTEs()
	body.Walk(func(n *ast.Node) bool {
		reference, isCTE := r.resolver.Reference(n)
		if r.resolver.IsLeaf(n) || isCTE && !reference.CTE.Recursive() && !holds(body, reference.CTE.Definition) {
			tables = append(tables, n)
		}
		return n != r.cte.Definition
	})
	return tables
}

// joinsOf counts the joins in a query.
func (r *recursion) joinsOf(query *ast.Node) (joins int) {
	query.WithCTEs().Walk(func(n *ast.Node) bool {
		if n.IsTable(ast.TableJoin) {
			joins++
		}
		return n != r.cte.Definition
	})
	return joins
}

// worthFeeding reports whether a table of the summary costs little to feed, or is likely to be read in full
// anyway. Otherwise DuckDB does better, since it skips the rows that cannot match a small result.
func (r *recursion) worthFeeding(table *ast.Node) bool {
	inStep := slices.ContainsFunc(r.tablesOf(r.step()), func(other *ast.Node) bool { return r.resolver.SameSource(table, other) })
	anchor := r.cte.Query().Left()
	fromEveryRow := len(r.tablesOf(anchor)) > 0 && !anchor.Contains(func(n *ast.Node) bool {
		return n.Where() != nil || n.IsTable(ast.TableJoin) || n.Type() == ast.ModifierLimit
	})
	if inStep || fromEveryRow {
		return true
	}
	rows, known := r.estimates.Rows(table)()
	return known && rows <= smallTableRows
}
