// Package choice decides which joins the mode auto gives to quiver.
//
// It describes a join by estimates, and package cost compares the engines. A join is judged three times,
// so that most are declined early:
//
//	Screen    from the text, before DuckDB is asked anything (screen.go)
//	Justify   from a sketch of the join (describe.go, keys.go, conditions.go, demand.go, eager.go)
//	Confirm   from the finished plan (errors.go)
//
// Each declines by raising an Unsupported fault with the reason. Package normalize asks beforehand
// whether a rewrite is worth its rounds (rewrite.go).
package choice

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/cost"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/aggregation"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/estimate"
	"github.com/quiver-duckdb/quiver/wcojop"
)

const onlyFilters = "it only filters one table by others"

// Chooser judges the joins of one query.
type Chooser struct {
	query     *block.Query
	estimates *estimate.Estimator
	mode      binder.Mode
}

// New returns a Chooser whose questions share the rounds of the query's resolver.
func New(q *block.Query, mode binder.Mode) *Chooser {
	return &Chooser{q, estimate.New(q.Resolver), mode}
}

// candidate is a join that is being judged.
type candidate struct {
	*graph.Graph
	*Chooser
}

func (chooser *Chooser) sketch(b *block.Block) candidate {
	for _, r := range b.Relations {
		chooser.estimates.AskSizes(r.Table)
	}
	return candidate{graph.Sketch(b), chooser}
}

// Justify returns why quiver should run the join of a block.
func (chooser *Chooser) Justify(b *block.Block) string {
	c := chooser.sketch(b)
	return c.judge(c.guessDemand(), b.Select)
}

// judge returns the comparison of the engines, or declines with it. It takes the SELECT that has the
// aggregates of the join, if there are any.
func (c candidate) judge(d demand, aggregating *ast.Node) string {
	c.checkShape()
	comparison := c.compare(d)
	if comparison.Take && c.preaggregates(aggregating) {
		d.preaggregated = true
		comparison = c.compare(d)
	}
	if !comparison.Take {
		fault.Refuse("%s", comparison)
	}
	return comparison.String()
}

func (c candidate) compare(d demand) cost.Comparison {
	machine := cost.MachineOf(c.Resolver.Host.Setting)
	view := c.estimates.Settle(func(view *estimate.View) bool { return c.describe(d, view).Compare(machine).Take })
	return c.describe(d, view).Compare(machine)
}

// Plan is what Confirm needs to know of a planned join.
type Plan struct {
	Graph   *graph.Graph
	Result  *aggregation.Result
	Outputs []block.Field
	Feeds   graph.Feeds
	Guards  []graph.Guard
	// LooksUpPins is what the Chooser has said of the join.
	LooksUpPins bool
}

// Confirm declines a join that has turned out to gain nothing, to risk an error, or not to fit in memory.
func (chooser *Chooser) Confirm(plan Plan) {
	c := candidate{plan.Graph, chooser}
	if !plan.readsOnlyWhatItReaches() {
		c.checkShape()
		leavesMoreToDuckDB := !c.Complete() || plan.Result.Form == wcojop.Partial || plan.Result.Form == wcojop.Rows && plan.Result.FinishedByDuckDB
		if leavesMoreToDuckDB || plan.LooksUpPins {
			c.judge(c.plannedDemand(plan), c.Select)
		}
	}
	residuals := seq.Map(c.tested(), func(residual *typing.Condition) typing.Expression { return residual.Bound })
	c.checkNeedlessErrors(append(residuals, plan.Result.Expressions()...), len(plan.Guards) > 0)
	c.estimates.CheckMemory(seq.Map(plan.Feeds, c.describeFeed))
}

func (c candidate) describeFeed(f *graph.Feed) estimate.Feed {
	r := f.Relations[0]
	feed := estimate.Feed{Table: r.Table, Types: seq.Map(f.Columns, func(v block.Value) *column.Type { return v.Type })}
	if _, known := c.estimates.Rows(r.Table)(); !known || len(c.Filters[r]) > 0 {
		plain := seq.Filter(c.Filters[r], func(filter block.Value) bool { return !filter.Node.Contains((*ast.Node).IsQuery) })
		feed.Query = ast.Select(r.Table.As(r.Alias()), ast.Integer(1)).WithWhere(seq.Map(plain, block.Value.OrNull)...)
	}
	return feed
}

// checkShape declines a join that gains nothing whatever its data.
func (c candidate) checkShape() {
	multipliers := c.Multipliers()
	otherConditions := len(c.Comparisons) + len(c.Residuals) + len(c.DeferredConditions) + len(c.DeferredRelations) + len(c.Unresolved)
	otherConditions += len(c.Select.Having().Conjuncts()) // which DuckDB may turn into a join condition
	seeksBand := slices.ContainsFunc(c.conditions(), func(condition *ast.Node) bool { return c.soughtLimits(condition) > 0 })
	switch {
	case len(multipliers) < 2 && !seeksBand:
		fault.Refuse(onlyFilters)
	case len(c.Reach(multipliers[0])) < len(multipliers) && otherConditions > 0 && !seeksBand:
		fault.Refuse("equalities do not connect all its tables")
	case slices.ContainsFunc(c.Unresolved, c.readsOuterColumn):
		fault.Refuse("it refers to a column of an enclosing query")
	}
}

// readsOuterColumn guesses whether a conjunct compares a column with one of an enclosing query.
func (c candidate) readsOuterColumn(conjunct *ast.Node) bool {
	isOuter := func(side *ast.Node) bool {
		return block.IsColumn(side) && c.Scope.Resolve(side) == nil && !c.IsAlias(side)
	}
	return conjunct.Type() == ast.Equal && (isOuter(conjunct.Left()) || isOuter(conjunct.Right()))
}
