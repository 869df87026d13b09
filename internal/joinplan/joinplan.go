// Package joinplan turns the joins of a query into plans for wcojop.
//
// It works on the parse tree. The FROM and WHERE of a SELECT are flattened into relations and
// conditions (block.go, from.go, where.go), of which DuckDB tells the types, casts and collations
// (bind.go). Filters and key expressions go into the feeds (feed.go), equalities and inequalities
// into the operator (graph.go), and as much of the aggregation as it can do (summary.go). The rest
// stays the user's SQL, above the operator (upper.go, emit.go). choose.go decides for auto.
//
// Within the package, a construct in the way raises an Unsupported fault, which Plan catches.
package joinplan

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/ast"
	"github.com/quiver-duckdb/quiver/internal/binder"
	"github.com/quiver-duckdb/quiver/internal/estimate"
	"github.com/quiver-duckdb/quiver/internal/fault"
	"github.com/quiver-duckdb/quiver/internal/operator"
	"github.com/quiver-duckdb/quiver/internal/survey"
)

// maxJoins bounds the rounds of one call: smaller joins than the largest so many stay in DuckDB.
const maxJoins = 16

type planner struct {
	survey    *survey.Survey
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
func Plan(s *survey.Survey, call binder.Call) (binder.Outcome, error) {
	p := newPlanner(s, call)
	if freed := p.decorrelate(); freed != s.Query {
		s = survey.New(s.Host, freed)
		p = newPlanner(s, call)
	}
	candidates := filter(s.Selects, func(c survey.Select) bool { return p.size(c.Node, true) > 1 })
	slices.SortStableFunc(candidates, func(a, b survey.Select) int { return p.size(b.Node, true) - p.size(a.Node, true) })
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
		var note operator.Note
		err := fault.Catch(func() { note = p.take(candidate, i, leading) })
		if err != nil && fault.ClassOf(err) != fault.NotImplemented {
			return binder.Outcome{}, err
		}
		if err != nil {
			refusal, note = err, operator.Note{Text: p.describe(candidate.Node) + " stays in DuckDB: " + err.Error()}
		}
		notes = append(notes, note)
	}
	if call.Mode == binder.Force && len(p.joins) == 0 {
		return binder.Outcome{}, refusal
	}
	return binder.Outcome{Query: p.rewrite(s.Query), Notes: notes}, nil
}

func newPlanner(s *survey.Survey, call binder.Call) *planner {
	p := &planner{
		survey: s, estimates: estimate.New(s), call: call, joins: map[*ast.Node]*join{}, inlined: map[*ast.Node]bool{},
		definitions: map[string]int{}, sorted: map[*ast.Node]bool{}, renamed: map[*ast.Node]int{}, sizes: map[*ast.Node]int{},
	}
	s.ShowRowIDs()
	s.Query.Walk(func(n *ast.Node) bool {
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
	})
	return p
}

func sortsByExpression(query *ast.Node) bool {
	return query.Get("modifiers").Contains(func(n *ast.Node) bool {
		return n.Class() != "" && n.Class() != ast.ClassConstant && n.Class() != ast.ClassStar &&
			(n.Class() != ast.ClassColumn || len(n.Path()) > 1)
	})
}

// take gives a SELECT to quiver, or raises the reason not to. The leading one is the largest join.
func (p *planner) take(candidate survey.Select, rank int, leading bool) operator.Note {
	node := candidate.Node
	forced := leading && p.call.Mode == binder.Force
	switch {
	case candidate.InStep:
		refuse("a join in the step of a recursive CTE, which is recursive_keyed's to run")
	case p.sorted[node]:
		refuse("a set operation whose ORDER BY repeats an expression, in place of its name or position")
	case rank >= maxJoins:
		refuse("a join beside %d larger ones", maxJoins)
	}
	ordered := leading && len(p.call.VariableOrder) > 0
	if !forced && !ordered {
		p.screen(node)
	}
	p.askRepeats(node)
	var j *join
	why, declined := "mode is force", false
	attempt := func(inline bool) {
		b := p.flatten(node, inline)
		if len(b.relations) < 2 {
			refuse("a subquery that is correlated by more than equalities in its WHERE clause")
		}
		var order []field
		if ordered {
			order = b.orderedFields()
		}
		if !forced {
			declined = true
			why = b.sketch().justify()
			declined = false
		}
		j = b.plan()
		j.setOrder(order)
	}
	// What keeps a subquery from being inlined need not keep it from being an input.
	err := fault.Catch(func() { attempt(true) })
	if fault.ClassOf(err) == fault.NotImplemented && !declined && p.size(node, false) > 1 &&
		slices.ContainsFunc(appendTables(nil, node.From()), func(table *ast.Node) bool { return p.inlinable(table) != nil }) {
		err = fault.Catch(func() { attempt(false) })
	}
	fault.Check(err)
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
		if name := survey.Alias(table); name != "" {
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
