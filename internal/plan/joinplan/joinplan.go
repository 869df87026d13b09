// Package joinplan turns the joins of a query into plans for wcojop.
//
// It works on the parse tree. Package normalize first rewrites the query as a whole, and then each
// SELECT goes through these stages, of which all but the last are packages:
//
//	block         FROM and WHERE become relations and conditions, with their names resolved
//	choice        auto decides whether quiver should run the join
//	typing        DuckDB tells the types, casts and collations of the expressions
//	graph         equalities become variables, and conditions on one table its filters
//	aggregation   the operator takes as much of the grouping as it can
//	prefilter     and drops the groups that HAVING, a rank or a LIMIT would
//	join.go       all that becomes a wcojop.Query (query.go) under the rest of the user's SQL (emit.go)
//
// A construct in the way raises an Unsupported fault, and that join stays in DuckDB.
package joinplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/choice"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/normalize"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// maxJoins bounds the rounds of one call: smaller joins than the largest so many stay in DuckDB.
const maxJoins = 16

type planner struct {
	query   *block.Query
	chooser *choice.Chooser
	call    binder.Call
}

// Plan rewrites the joins that the call's mode gives to quiver. In force it returns an Unsupported
// error if the largest is not among them.
func Plan(resolver *resolve.Resolver, call binder.Call) (binder.Outcome, error) {
	p := newPlanner(resolver, call)
	var outcome binder.Outcome
	mayRename := len(call.VariableOrder) == 0 // that option names the tables of the join as it is written
	if mayRename {
		outcome.Notes = normalize.SplitDisjunctions(p.query, p.chooser)
		outcome.Improved = p.query.Replaced() > 0
		p = p.after(p.query.Result())
	}
	outcome.Query = p.query.Resolver.Query

	// The other rewrites only pay if quiver then runs a join.
	p = p.after(normalize.Decorrelate(p.query))
	if mayRename {
		p = p.after(normalize.PushFilters(p.query, p.chooser))
		p = p.after(normalize.PushAggregates(p.query, p.chooser))
	}
	notes, err := p.takeJoins()
	if err != nil {
		return binder.Outcome{}, err
	}
	outcome.Notes = append(outcome.Notes, notes...)
	if p.query.Replaced() > 0 {
		outcome.Query = p.query.Result()
	}
	return outcome, nil
}

func newPlanner(resolver *resolve.Resolver, call binder.Call) *planner {
	query := block.NewQuery(resolver)
	return &planner{query, choice.New(query, call.Mode), call}
}

// after returns the planner for a rewritten query.
func (p *planner) after(rewritten *ast.Node) *planner {
	if rewritten == p.query.Resolver.Query {
		return p
	}
	return newPlanner(p.query.Resolver.For(rewritten), p.call)
}

// takeJoins plans each join in turn, and says what became of it.
func (p *planner) takeJoins() (notes []operator.Note, err error) {
	joins := p.query.Joins()
	if len(joins) == 0 {
		return nil, fault.Unsupported("a query without a join")
	}
	var refusal error
	largest, force := p.query.Size(joins[0].Node), p.call.Mode == binder.Force
	for rank, s := range joins {
		if p.query.IsMerged(s.Node) {
			continue
		}
		leading := p.query.Replaced() == 0 && p.query.Size(s.Node) == largest
		if force && p.query.Replaced() == 0 && !leading {
			break
		}
		var note operator.Note
		err := fault.Catch(func() { note = p.take(s, rank, leading) })
		if fault.ClassOf(err) == fault.NotImplemented {
			refusal = err
			if s.InStep {
				continue // the note of its recursion tells
			}
			note = operator.Note{Text: block.Describe(s.Node) + " stays in DuckDB: " + err.Error()}
		} else if err != nil {
			return nil, err
		}
		notes = append(notes, note)
	}
	if force && p.query.Replaced() == 0 {
		return nil, refusal
	}
	return notes, nil
}

// take gives a SELECT to quiver, or raises the reason not to. The call's options are for the leading
// one: the first of the largest joins that quiver can run.
func (p *planner) take(s resolve.Select, rank int, leading bool) operator.Note {
	p.query.CheckReplaceable(s)
	if rank >= maxJoins {
		fault.Refuse("a join beside %d larger ones", maxJoins)
	}
	options := joinOptions{algorithm: algorithms[p.call.Algorithm]}
	if leading {
		options.forced, options.variableOrder = p.call.Mode == binder.Force, p.call.VariableOrder
	}
	options.looksUpPins = !options.forced && p.chooser.LooksUpPins(s.Node)
	if !options.forced && !options.looksUpPins && len(options.variableOrder) == 0 {
		p.chooser.Screen(s.Node)
	}
	graph.AskRepeats(p.query, s.Node)
	j, why := p.planSelect(s.Node, options)
	if !options.forced {
		p.chooser.Confirm(choice.Plan{Graph: j.Graph, Result: j.result, Outputs: j.outputs, Feeds: j.feeds, Guards: j.guards, LooksUpPins: options.looksUpPins})
	}
	j.addPrefilter()
	j.Replace(j.emit)
	return j.explain(why)
}

// planSelect plans a SELECT together with the joins in its simple subqueries or, if a construct in
// them is in the way, with those as inputs. It also returns why the join is quiver's.
func (p *planner) planSelect(node *ast.Node, options joinOptions) (j *join, why string) {
	var declined error // by auto, which is final
	attempt := func(b *block.Block) {
		if len(b.Relations) < 2 {
			fault.Refuse("a subquery that is correlated by more than equalities in its WHERE clause")
		}
		order := orderedFields(b, options.variableOrder)
		why = "mode is force"
		if options.looksUpPins {
			why = choice.FromFewRows
		} else if !options.forced {
			declined = fault.Catch(func() { why = p.chooser.Justify(b) })
			fault.Check(declined)
		}
		j = planJoin(b, options.algorithm, order)
	}
	err := fault.Catch(func() { attempt(p.query.Flatten(node)) })
	inlines := slices.ContainsFunc(node.From().JoinedTables(), func(table *ast.Node) bool { return p.query.Inlinable(table) != nil })
	if fault.ClassOf(err) == fault.NotImplemented && declined == nil && inlines && p.query.SizeAlone(node) > 1 {
		attempt(p.query.FlattenAlone(node))
	} else {
		fault.Check(err)
	}
	return j, why
}
