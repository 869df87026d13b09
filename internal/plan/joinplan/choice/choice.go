// Package choice decides which joins the mode auto gives to quiver.
//
// The operator wins where a binary plan builds more rows than it needs: in a cycle, and under an
// aggregate over a many-to-many join, and among the pairs that a band rejects (band.go). A join is
// judged three times, so that most are declined early:
//
//	Screen    from the text, before DuckDB is asked anything (screen.go)
//	Justify   from a sketch of the join and DuckDB's estimates (growth.go, selective.go, eager.go, listing.go)
//	Confirm   from the finished plan (errors.go)
//
// Each declines by raising an Unsupported fault with the reason. Package normalize asks beforehand
// whether a rewrite is worth its rounds (rewrite.go).
package choice

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/aggregation"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/estimate"
)

const (
	listsAcyclic = "it has no cycle and all its rows are wanted, so a binary plan wastes nothing"
	noGrowth     = "it only filters one table by others"
)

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

// Justify returns why quiver should run the join of a block.
func (chooser *Chooser) Justify(b *block.Block) string {
	c := candidate{graph.Sketch(b), chooser}
	if pair := c.checkShapeOrBand(c.mayList()); pair != nil {
		c.checkOuterColumns()
		c.checkBandSavesPairs(pair)
		return "it seeks a band among many pairs of rows"
	}
	return c.justifyByEstimates(b.Select)
}

// justifyByEstimates takes the SELECT that has the aggregates of the join, if there are any.
func (c candidate) justifyByEstimates(aggregating *ast.Node) string {
	c.checkOuterColumns()
	for _, r := range c.Multipliers() {
		c.askRows(r.Table) // in one round
	}
	c.checkStartsFromOneValue()
	c.checkEagerAggregation(aggregating)
	if !c.joinsItself() {
		c.checkGrowth()
	}
	c.checkSelectivity()
	if c.Cyclic() {
		return "it has a cycle"
	}
	return "it aggregates a many-to-many join"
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
		c.checkShapeOrBand(c.lists(plan.Result, plan.Outputs))
	}
	tested := slices.Clone(c.Residuals)
	for _, r := range c.Atoms() {
		tested = append(tested, c.On[r]...)
	}
	residuals := seq.Map(tested, func(residual *typing.Condition) typing.Expression { return residual.Bound })
	c.checkNeedlessErrors(append(residuals, plan.Result.Expressions()...), len(plan.Guards) > 0)
	c.estimates.CheckMemory(seq.Map(plan.Feeds, c.describeFeed))
}

func (c candidate) describeFeed(f *graph.Feed) estimate.Feed {
	r := f.Relations[0]
	feed := estimate.Feed{Table: r.Table, Types: seq.Map(f.Columns, func(v block.Value) *column.Type { return v.Type })}
	if _, known := c.estimates.Rows(r.Table)(); !known || len(c.Filters[r]) > 0 {
		feed.Query = c.filteredScan(r)
	}
	return feed
}

// checkShapeOrBand is checkShape, but spares a join in which a band is sought, and then returns its two relations.
func (c candidate) checkShapeOrBand(lists bool) (pair []*block.Relation) {
	declined := fault.Catch(func() { c.checkShape(lists) })
	if fault.ClassOf(declined) == fault.NotImplemented {
		pair = c.soughtPair(lists)
	}
	if pair == nil {
		fault.Check(declined)
	}
	return pair
}

// checkShape declines a join that gains nothing whatever its data. With lists, all its rows are wanted.
func (c candidate) checkShape(lists bool) {
	multipliers := c.Multipliers()
	otherConditions := len(c.Comparisons) + len(c.Residuals) + len(c.DeferredConditions) + len(c.DeferredRelations) + len(c.Unresolved)
	otherConditions += len(c.Select.Having().Conjuncts()) // which DuckDB may turn into a join condition
	switch {
	case len(multipliers) < 2:
		fault.Refuse(noGrowth)
	case len(c.Reach(multipliers[0])) < len(multipliers) && otherConditions > 0:
		fault.Refuse("equalities do not connect all its tables")
	case lists && !c.Cyclic():
		fault.Refuse(listsAcyclic)
	}
}

func (c candidate) checkOuterColumns() {
	if slices.ContainsFunc(c.Unresolved, c.readsOuterColumn) {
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
