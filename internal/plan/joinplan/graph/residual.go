package graph

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/logical/condition"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// takeResiduals gives the operator the remaining conditions, if it can evaluate all of them: one
// that stayed behind might be there to keep another from failing.
func (g *Graph) takeResiduals() {
	takes := func(c *typing.Condition) bool {
		return g.CanEvaluate(c.Bound) && (len(g.Unresolved) == 0 || !c.Bound.Expr.CanFail())
	}
	if seq.All(g.DeferredConditions, takes) {
		g.Residuals, g.DeferredConditions = g.DeferredConditions, nil
	}
}

// BindTruthValues makes variables of what the residuals and some other expressions read of a relation,
// if that is nothing but truth values. Its rows that agree in them are then merged before the join.
func (g *Graph) BindTruthValues(others []typing.Expression) {
	var read []block.Field
	for _, e := range append(seq.Map(g.Residuals, func(c *typing.Condition) typing.Expression { return c.Bound }), others...) {
		read = append(read, e.Reads()...)
	}
	isTruthValue := func(f block.Field) bool { return f.Column().Type.ID == column.Boolean }
	for _, r := range g.InnerRelations() {
		own := seq.Filter(read, func(f block.Field) bool { return f.Relation == r })
		if seq.All(own, isTruthValue) && g.Variables+len(own) <= wcojop.MaxVariables {
			for _, f := range own {
				g.variableFor(f.Value())
			}
		}
	}
}

// CanEvaluate reports whether the operator has the fields of an expression, and its functions.
func (g *Graph) CanEvaluate(e typing.Expression) bool {
	return e.Evaluable(g.Resolver.Host.Setting) &&
		!slices.ContainsFunc(e.Reads(), func(f block.Field) bool { return g.IsDeferred(f.Relation) })
}

// Complete reports whether the operator's rows are those of the SELECT's FROM and WHERE.
func (g *Graph) Complete() bool {
	return len(g.DeferredConditions)+len(g.DeferredRelations)+len(g.Unresolved) == 0
}

// checkLateralErrors refuses a condition that can fail on a relation whose lateral join is deferred.
// That join is no longer lateral, so DuckDB would move the condition ahead of it, to rows that it drops.
func (g *Graph) checkLateralErrors() {
	for _, r := range g.DeferredRelations {
		failsOnIt := func(c *typing.Condition) bool { return c.Fallible && slices.Contains(g.RelationsOf(c.Node), r) }
		if r.Lateral && slices.ContainsFunc(slices.Concat(g.classify(r.On), g.DeferredConditions), failsOnIt) {
			fault.Refuse("a condition that can raise an error on %s, whose ON reads a lateral column", r.Name)
		}
	}
}

// InSafeOrder returns checks that raise the error of a condition only on a row that no other rejects.
func InSafeOrder(conditions []*typing.Condition) []condition.Check[*typing.Condition] {
	return condition.InSafeOrder(conditions, riskOf)
}

func riskOf(c *typing.Condition) condition.Risk {
	switch {
	case c.Volatile:
		return condition.Volatile
	case c.Fallible:
		return condition.Fallible
	}
	return condition.Safe
}

// DeferredConjuncts returns DeferredConditions as resolved expressions. DuckDB reorders conjuncts, so
// those that can fail stand in a CASE behind all the checks before them; the others it may also move.
func (g *Graph) DeferredConjuncts() []*ast.Node {
	var conjuncts []*ast.Node
	var chain *ast.Node
	for _, check := range slices.Backward(InSafeOrder(g.DeferredConditions)) {
		node, safe := check.Condition.Node, riskOf(check.Condition) == condition.Safe
		if safe {
			conjuncts = append(conjuncts, node)
		}
		if check.Lenient {
			node = lenient(block.Value{Node: node, Fallible: true})
		}
		if chain != nil {
			chain = ast.Case(node, chain, ast.Boolean(false))
		} else if !safe {
			chain = node
		}
	}
	if chain != nil {
		conjuncts = append(conjuncts, chain)
	}
	return conjuncts
}
