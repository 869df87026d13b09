// Package joinplan turns the joins of a query into plans for wcojop.
//
// It works on the parse tree, and takes each SELECT through these stages:
//
//	block.go      FROM and WHERE become relations and conditions (from, inline, where, membership, outer)
//	choose.go     auto decides, from a sketch of the join and DuckDB's estimates (screen, row type, listing, memory)
//	classify.go   DuckDB tells the types, casts and collations of the conditions (inquiry)
//	graph.go      equalities become variables, and conditions on one table its filters
//	reduce.go     the operator takes as much of the aggregation as it can (summary, aggregate, formula)
//	join.go       all that becomes a wcojop.Query and its inputs (feed, order)
//	emit.go       the rest stays the user's SQL, above the operator (upper, names)
//
// Names are resolved in scope.go and star.go. Errors are raised where DuckDB would raise them by
// guard.go and check.go. A construct in the way raises an Unsupported fault, which Plan catches.
package joinplan

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/estimate"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// maxJoins bounds the rounds of one call: smaller joins than the largest so many stay in DuckDB.
const maxJoins = 16

type planner struct {
	resolver  *resolve.Resolver
	estimates *estimate.Estimator
	call      binder.Call
	// joins holds the SELECT nodes that run in quiver, and inlined those that became part of one.
	joins   map[*ast.Node]*join
	inlined map[*ast.Node]bool
	// definitions counts the CTEs of each name, referenced or not.
	definitions map[string]int
	// sorted holds the branches whose expressions the ORDER BY of their set operation may repeat.
	sorted map[*ast.Node]bool
	// renamed holds the queries whose first columns, so many, get other names from a list of aliases.
	renamed map[*ast.Node]int
	sizes   map[*ast.Node]int
}

// Plan rewrites the joins that the call's mode gives to quiver. In force it returns an Unsupported
// error if the largest is not among them.
func Plan(s *resolve.Resolver, call binder.Call) (binder.Outcome, error) {
	p := newPlanner(s, call)
	if freed := p.decorrelate(); freed != s.Query {
		s = resolve.New(s.Host, freed)
		p = newPlanner(s, call)
	}
	candidates := filter(s.Selects, func(c resolve.Select) bool { return p.size(c.Node, true) > 1 })
	slices.SortStableFunc(candidates, func(a, b resolve.Select) int { return p.size(b.Node, true) - p.size(a.Node, true) })
	if len(candidates) == 0 {
		return binder.Outcome{}, fault.Unsupported("a query without a join")
	}

	var notes []operator.Note
	var refusal error
	largest := p.size(candidates[0].Node, true)
	for i, candidate := range candidates {
		if p.inlined[candidate.Node] {
			continue
		}
		leading := len(p.joins) == 0 && p.size(candidate.Node, true) == largest
		if call.Mode == binder.Force && len(p.joins) == 0 && !leading {
			break
		}
		switch err := fault.Catch(func() { notes = append(notes, p.take(candidate, i, leading)) }); {
		case err == nil:
		case fault.ClassOf(err) == fault.NotImplemented:
			refusal, notes = err, append(notes, operator.Note{Text: p.describe(candidate.Node) + " stays in DuckDB: " + err.Error()})
		default:
			return binder.Outcome{}, err
		}
	}
	if call.Mode == binder.Force && len(p.joins) == 0 {
		return binder.Outcome{}, refusal
	}
	return binder.Outcome{Query: p.rewrite(s.Query), Notes: notes}, nil
}

func newPlanner(s *resolve.Resolver, call binder.Call) *planner {
	p := &planner{
		resolver: s, estimates: estimate.New(s), call: call, joins: map[*ast.Node]*join{}, inlined: map[*ast.Node]bool{},
		definitions: map[string]int{}, sorted: map[*ast.Node]bool{}, renamed: map[*ast.Node]int{}, sizes: map[*ast.Node]int{},
	}
	s.ShowRowIDs()
	s.Query.Walk(p.noteContext)
	return p
}

// noteContext records what a node means for the SELECT nodes below it.
func (p *planner) noteContext(n *ast.Node) bool {
	for _, cte := range n.CTEs() {
		p.definitions[ast.Fold(cte.Name)]++
		p.renamed[cte.Query()] = len(cte.Columns())
	}
	switch {
	case n.IsTable(ast.TableSubquery):
		p.renamed[n.Subquery()] = len(n.ColumnAliases())
	case n.Type() == ast.QuerySetOperation && len(n.List("children")) > 0:
		p.renamed[n.List("children")[0]] = p.renamed[n]
	case n.Type() == ast.QueryRecursive:
		p.renamed[n.Get("left")] = p.renamed[n]
	}
	if n.Type() == ast.QuerySetOperation && (p.sorted[n] || sortsByExpression(n)) {
		for _, branch := range n.List("children") {
			p.sorted[branch] = true
		}
	}
	return true
}

func sortsByExpression(query *ast.Node) bool {
	return query.Get("modifiers").Contains(func(n *ast.Node) bool {
		return n.Class() != "" && n.Class() != ast.ClassConstant && n.Class() != ast.ClassStar &&
			(n.Class() != ast.ClassColumn || len(n.Path()) > 1)
	})
}

// take gives a SELECT to quiver, or raises the reason not to. The leading one is the largest join.
func (p *planner) take(candidate resolve.Select, rank int, leading bool) operator.Note {
	node := candidate.Node
	forced := leading && p.call.Mode == binder.Force
	switch {
	case candidate.InStep:
		fault.Refuse("a join in the step of a recursive CTE, which is recursive_keyed's to run")
	case p.sorted[node]:
		fault.Refuse("a set operation whose ORDER BY repeats an expression, in place of its name or position")
	case rank >= maxJoins:
		fault.Refuse("a join beside %d larger ones", maxJoins)
	}
	ordered := leading && len(p.call.VariableOrder) > 0
	if !forced && !ordered {
		p.screen(node)
	}
	p.askRepeats(node)
	j, why := p.planJoin(node, forced, ordered)
	if !forced {
		j.checkShape(j.lists())
		j.checkMemory()
	}
	p.joins[node] = j
	for _, body := range j.bodies {
		p.inlined[body] = true
	}
	return j.explain(why)
}

// planJoin plans a SELECT together with the joins in its simple subqueries or, if a construct in
// them is in the way, with those as inputs. It also returns why the join is quiver's.
func (p *planner) planJoin(node *ast.Node, forced, ordered bool) (j *join, why string) {
	var declined error // by auto, which is final
	attempt := func(inline bool) {
		b := p.flatten(node, inline)
		if len(b.relations) < 2 {
			fault.Refuse("a subquery that is correlated by more than equalities in its WHERE clause")
		}
		var order []field
		if ordered {
			order = b.orderedFields()
		}
		if why = "mode is force"; !forced {
			declined = fault.Catch(func() { why = b.sketch().justify() })
			fault.Check(declined)
		}
		j = b.plan()
		j.setOrder(order)
	}
	err := fault.Catch(func() { attempt(true) })
	inlines := slices.ContainsFunc(appendTables(nil, node.From()), func(table *ast.Node) bool { return p.inlinable(table) != nil })
	if fault.ClassOf(err) == fault.NotImplemented && declined == nil && inlines && p.size(node, false) > 1 {
		attempt(false)
	} else {
		fault.Check(err)
	}
	return j, why
}

// rewrite returns a tree with the chosen joins in the place of their SELECT nodes.
func (p *planner) rewrite(node *ast.Node) *ast.Node {
	return node.Rewrite(func(n *ast.Node) *ast.Node {
		if j := p.joins[n]; j != nil {
			return j.emit()
		}
		return nil
	})
}

// describe names a join by its first tables.
func (p *planner) describe(node *ast.Node) string {
	const shown = 6
	var names []string
	for _, table := range appendTables(nil, node.From()) {
		if name := resolve.Alias(table); name != "" {
			names = append(names, name)
		} else {
			names = append(names, "a subquery")
		}
	}
	if len(names) > shown {
		names = append(names[:shown], "...")
	}
	if len(names) == 1 {
		return "the join over " + names[0]
	}
	return "the join of " + strings.Join(names, ", ")
}
