// Package graph decides where each condition of a block runs. Equalities become the variables of the
// join's hypergraph, conditions on one table go to its scan, and the rest are residuals.
//
//	graph.go      variables, comparisons and filters; constants.go derives further filters
//	residual.go   conditions on joined rows, in the operator or after it
//	conditions.go further conditions that the operator takes: of semi, anti and outer joins, and of rings
//	shape.go      cycles and connectivity
//	feed.go       the operator's inputs, which relations share where they can
//	guard.go      the errors of filters and keys
package graph

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/logical/hypergraph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// Graph is the join as the operator sees it: variables, and the values that hold them.
type Graph struct {
	*block.Block
	Terms       []Term
	Variables   int
	Comparisons []wcojop.Comparison
	// Filters select the rows of each relation that are fed.
	Filters map[*block.Relation][]block.Value
	// Residuals are the other conditions, if the operator tests them on its rows. Otherwise they are
	// DeferredConditions, which DuckDB tests on the operator's result.
	Residuals, DeferredConditions []*typing.Condition
	// On has the conditions of each semi, anti or optional atom that are neither keys nor filters.
	On map[*block.Relation][]*typing.Condition
	// DeferredRelations are joined to the operator's result by DuckDB, as an atom cannot have their conditions.
	DeferredRelations []*block.Relation

	classified typing.Conditions
	sketched   bool
	// predicates are the conditions that Terms and Comparisons stand for.
	predicates []*typing.Comparison
}

// Term says that a value holds a variable.
type Term struct {
	block.Value
	Variable int
	// KeepNulls says that NULL matches NULL.
	KeepNulls bool
}

var operators = map[string]wcojop.Operator{
	ast.Less: wcojop.Less, ast.Greater: wcojop.Less, ast.LessOrEqual: wcojop.LessOrEqual,
	ast.GreaterOrEqual: wcojop.LessOrEqual, ast.NotEqual: wcojop.NotEqual,
}

// New returns the graph of a block whose conditions DuckDB has bound.
func New(b *block.Block, classified typing.Conditions) *Graph {
	g := build(b, classified, false)
	if len(g.Atoms()) < 2 {
		fault.Refuse("a %s whose conditions quiver cannot test", describeJoin(b.Relations))
	}
	if g.Variables > wcojop.MaxVariables {
		fault.Refuse("a join on more than %d variables", wcojop.MaxVariables)
	}
	for _, r := range b.InnerRelations() {
		g.compareInOperator(r)
	}
	g.checkLateralErrors()
	g.takeResiduals()
	return g
}

// Sketch returns the graph that a block will probably have, without asking DuckDB to bind anything.
func Sketch(b *block.Block) *Graph { return build(b, typing.Guess(b), true) }

// IsSketch reports whether the graph is from Sketch.
func (g *Graph) IsSketch() bool { return g.sketched }

func build(b *block.Block, classified typing.Conditions, sketched bool) *Graph {
	g := &Graph{
		Block: b, Filters: map[*block.Relation][]block.Value{}, On: map[*block.Relation][]*typing.Condition{},
		classified: classified, sketched: sketched,
	}
	var equalities []*typing.Comparison
	var others []*typing.Condition
	for _, c := range g.classify(b.Conditions) {
		switch {
		case c.Filter != nil && c.Filter.Relation == nil:
			g.addFilter(b.InnerRelations()[0], *c.Filter)
		case c.Filter != nil && c.Filter.Relation.IsInner():
			g.addFilter(c.Filter.Relation, *c.Filter)
		case c.Comparison.IsEquality() && c.Comparison.Left.Relation.IsInner() && c.Comparison.Right.Relation.IsInner():
			equalities = append(equalities, c.Comparison)
		default:
			others = append(others, c)
		}
	}
	g.addEqualities(equalities)
	for _, c := range others {
		if g.canCompare(c.Comparison) {
			g.addComparison(c.Comparison)
		} else {
			g.DeferredConditions = append(g.DeferredConditions, c)
		}
	}
	for _, r := range b.Relations {
		if !r.IsInner() {
			g.attach(r)
		}
	}
	g.propagateConstants()
	return g
}

func (g *Graph) classify(conditions []*block.Condition) []*typing.Condition {
	return seq.Map(conditions, func(c *block.Condition) *typing.Condition { return g.classified[c] })
}

func describeJoin(relations []*block.Relation) string {
	if slices.ContainsFunc(relations, func(r *block.Relation) bool { return r.Role == wcojop.Optional }) {
		return "LEFT JOIN"
	}
	return "semi or anti join"
}

func (g *Graph) addFilter(r *block.Relation, condition block.Value) {
	condition.Relation = r
	if !slices.ContainsFunc(g.Filters[r], condition.Same) {
		g.Filters[r] = append(g.Filters[r], condition)
	}
}

// addEqualities makes a variable of each class of values that the equalities connect.
func (g *Graph) addEqualities(equalities []*typing.Comparison) {
	termOf := func(v block.Value) int {
		return seq.AddFunc(&g.Terms, Term{Value: v, KeepNulls: true}, func(t Term) bool { return t.Same(v) })
	}
	var classes hypergraph.Classes[int]
	for _, equality := range equalities {
		classes.Equate(termOf(equality.Left), termOf(equality.Right))
	}
	for term := range g.Terms {
		g.Terms[term].Variable, _ = classes.Of(term)
	}
	g.Variables = len(classes.All())
	for _, equality := range equalities {
		if equality.Operator == ast.Equal {
			g.dropNulls(g.variableFor(equality.Left))
		}
	}
	g.predicates = append(g.predicates, equalities...)
}

func (g *Graph) variableOf(v block.Value) (variable int, found bool) {
	at := slices.IndexFunc(g.Terms, func(t Term) bool { return t.Same(v) })
	if at < 0 {
		return 0, false
	}
	return g.Terms[at].Variable, true
}

// variableFor returns the variable of a value of an inner relation, and adds one if there is none.
func (g *Graph) variableFor(v block.Value) int {
	if variable, found := g.variableOf(v); found {
		return variable
	}
	g.Terms = append(g.Terms, Term{v, g.Variables, true})
	g.Variables++
	return g.Variables - 1
}

func (g *Graph) dropNulls(variable int) {
	for i := range g.Terms {
		if g.Terms[i].Variable == variable {
			g.Terms[i].KeepNulls = false
		}
	}
}

// canCompare reports whether a comparison can be one of two variables. One that can fail is a residual.
func (g *Graph) canCompare(c *typing.Comparison) bool {
	if c == nil {
		return false
	}
	operator, known := operators[c.Operator]
	usable := func(v block.Value) bool {
		return v.Relation.IsInner() && !v.Fallible && !v.Type.Nested() && (v.Type.Ordered() || operator == wcojop.NotEqual)
	}
	left, hasLeft := g.variableOf(c.Left)
	right, hasRight := g.variableOf(c.Right)
	sameVariable := hasLeft && hasRight && left == right
	return known && usable(c.Left) && usable(c.Right) && !sameVariable
}

func (g *Graph) addComparison(c *typing.Comparison) {
	left, right := g.variableFor(c.Left), g.variableFor(c.Right)
	if c.Operator == ast.Greater || c.Operator == ast.GreaterOrEqual {
		left, right = right, left
	}
	g.dropNulls(left)
	g.dropNulls(right)
	g.Comparisons = append(g.Comparisons, wcojop.Comparison{Left: left, Right: right, Operator: operators[c.Operator]})
	g.predicates = append(g.predicates, c)
}

// Atoms returns the relations that the operator joins.
func (g *Graph) Atoms() []*block.Relation {
	return seq.Filter(g.Relations, func(r *block.Relation) bool { return !g.IsDeferred(r) })
}

// IsDeferred reports whether a relation is among DeferredRelations.
func (g *Graph) IsDeferred(r *block.Relation) bool { return slices.Contains(g.DeferredRelations, r) }

// TermsOf returns the terms of one relation.
func (g *Graph) TermsOf(r *block.Relation) []Term {
	return seq.Filter(g.Terms, func(t Term) bool { return t.Relation == r })
}
