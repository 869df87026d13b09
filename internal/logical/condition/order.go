package condition

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// Risk says what a condition may do besides rejecting a row.
type Risk int

// The risks.
const (
	Safe Risk = iota
	// Fallible conditions may raise an error.
	Fallible
	// Volatile conditions may have effects, so they are evaluated once at most.
	Volatile
)

// Check is one test of a condition. A lenient check passes the rows on which the condition fails.
type Check[C any] struct {
	Condition C
	Lenient   bool
}

// InSafeOrder returns checks that raise the error of a condition only on a row that no other
// rejects. DuckDB tests each as early as its plan allows, so any of the others might have come first.
func InSafeOrder[C any](conditions []C, riskOf func(C) Risk) []Check[C] {
	var safe, lenient, strict []Check[C]
	for _, c := range conditions {
		switch riskOf(c) {
		case Safe:
			safe = append(safe, Check[C]{c, false})
		case Fallible:
			lenient = append(lenient, Check[C]{c, true})
		case Volatile:
			strict = append(strict, Check[C]{c, false})
		}
	}
	if len(lenient) > 0 && len(strict) == 0 {
		lenient[len(lenient)-1].Lenient = false // it has nothing left to wait for
	}
	for _, check := range lenient {
		if check.Lenient {
			strict = append(strict, Check[C]{check.Condition, false})
		}
	}
	return slices.Concat(safe, lenient, strict)
}

// Lenient returns a condition that holds where e is true or raises an error, and raises none itself.
func Lenient(e *expr.Expr) *expr.Expr {
	holds := expr.NewPredicate(expr.Coalesce, e, expr.NewBool(false))
	return expr.NewPredicate(expr.Coalesce, expr.NewPredicate(expr.Try, holds), expr.NewBool(true))
}
