package joinplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// check is one test of a condition on joined rows. A lenient one passes the rows on which it fails.
type check struct {
	*condition
	lenient bool
}

// inSafeOrder returns checks that raise the error of a condition only on a row that no other
// rejects: DuckDB tests each as early as its plan allows, so any of the others might have come first.
func inSafeOrder(conditions []*condition) []check {
	var safe, lenient, strict []check
	for _, c := range conditions {
		switch {
		case c.volatile:
			strict = append(strict, check{c, false})
		case c.fallible:
			lenient = append(lenient, check{c, true})
		default:
			safe = append(safe, check{c, false})
		}
	}
	if len(lenient) > 0 && len(strict) == 0 {
		lenient[len(lenient)-1].lenient = false // it has nothing left to wait for
	}
	for _, c := range lenient {
		if c.lenient {
			strict = append(strict, check{c.condition, false})
		}
	}
	return slices.Concat(safe, lenient, strict)
}

// checkLateralErrors refuses a condition that can fail on a relation whose lateral join is deferred.
// That join is no longer lateral, so DuckDB would move the condition ahead of it, to rows that it drops.
func (g *graph) checkLateralErrors() {
	for _, r := range g.relations {
		if r.lateral && r.deferred && slices.ContainsFunc(slices.Concat(r.on, g.residuals), func(c *condition) bool {
			return c.fallible && slices.Contains(g.relationsOf(c.node), r)
		}) {
			fault.Refuse("a condition that can raise an error on %s, whose ON reads a lateral column", r.name)
		}
	}
}

// conjunctsOf returns checks as resolved expressions. DuckDB reorders conjuncts, so those that can
// fail stand in a CASE behind all the checks before them; the others it may also move.
func conjunctsOf(checks []check) []*ast.Node {
	var conjuncts []*ast.Node
	var chain *ast.Node
	for _, c := range slices.Backward(checks) {
		free := !c.fallible && !c.volatile
		if chain != nil {
			chain = ast.Case(c.forDuckDB(), chain, ast.Boolean(false))
		} else if !free {
			chain = c.forDuckDB()
		}
		if free {
			conjuncts = append(conjuncts, c.node)
		}
	}
	if chain != nil {
		conjuncts = append(conjuncts, chain)
	}
	return conjuncts
}

// forDuckDB returns the check as a resolved expression.
func (c check) forDuckDB() *ast.Node {
	v := value{node: c.node, fallible: c.lenient}
	return orFails(v.guarded(), v)
}

// forOperator returns the check as a formula.
func (c check) forOperator() formula {
	if !c.lenient {
		return c.formula
	}
	holds := expr.NewPredicate(expr.Coalesce, c.formula.expression, expr.NewBool(false))
	return formula{expr.NewPredicate(expr.Coalesce, expr.NewPredicate(expr.Try, holds), expr.NewBool(true)), c.formula.fields}
}
