package proof

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// Harmless reports whether a recursion is sure to end without an error. Only then may rows of it go
// uncomputed: DuckDB computes them all. It leaves the ranges of the recursion's columns proven.
func (f *Facts) Harmless(r *algebra.Recursion, effort Effort) bool {
	steps := f.Steps(r, effort)
	if math.IsInf(steps, 1) {
		return false
	}
	f.Bound(r, steps)
	payloadsFail := r.Key != nil && (len(r.Key.Prepare) > 0 || slices.ContainsFunc(r.Key.Payloads, mayOverflow))
	return !payloadsFail && !f.QueryMayFail(r.Step.Node)
}

// QueryMayFail reports whether n may raise an error.
func (f *Facts) QueryMayFail(n algebra.Node) bool {
	return algebra.Contains(n, func(n algebra.Node) bool {
		switch n := n.(type) {
		case *algebra.Scan:
			if shared, ok := n.Source.(*algebra.Shared); ok {
				return f.QueryMayFail(shared.Query.Node)
			}
			_, nested := n.Source.(*algebra.Recursion)
			return nested && n.Source != f.plan.Root
		case *algebra.Aggregate:
			return slices.ContainsFunc(n.Calls, mayOverflow)
		case *algebra.Window:
			return true
		case *algebra.Join:
			if n.Kind == algebra.Single {
				return true
			}
		}
		return slices.ContainsFunc(algebra.Expressions(n), func(e **expr.Expr) bool { return f.MayFail(*e) })
	})
}

func mayOverflow(call algebra.Call) bool {
	return !selects(call) && slices.ContainsFunc(call.Function.Arguments, (*column.Type).Boxed)
}

// MayFail is expr.CanFail, less what the ranges rule out.
func (f *Facts) MayFail(e *expr.Expr) bool {
	switch {
	case !e.CanFail():
		return false
	case e.Kind == expr.Lambda:
		return true
	case len(e.Columns()) == 0:
		bounds, isArithmetic := f.arithmetic(e)
		if isArithmetic && fits(bounds, e.Type) && !slices.ContainsFunc(e.Args, f.MayFail) {
			return false
		}
		_, computed := f.data.Constant(e)
		return !computed
	case slices.ContainsFunc(e.Args, f.MayFail):
		return true
	case !failsItself(e):
		return false
	}
	if bounds, ok := f.arithmetic(e); ok {
		return !fits(bounds, e.Type)
	}
	if e.Is("%") || e.Is("//") {
		return f.Range(e.Args[1]).Low <= 0 || e.Type.ID == column.Decimal
	}
	return !f.staysInCalendar(e)
}

// failsItself reports whether a call may raise an error once its arguments are computed.
func failsItself(e *expr.Expr) bool {
	if e.Kind != expr.Call {
		return e.CanFail()
	}
	args := slices.Clone(e.Args)
	for i, arg := range args {
		if arg.Kind == expr.Call {
			args[i] = expr.NewColumn(i, arg.Type)
		}
	}
	return expr.NewCall(e.Name, e.Type, args...).CanFail()
}

func failsOnlyByOverflow(e *expr.Expr) bool {
	overflows := []string{"+", "-", "*", expr.Cast}
	return !e.Contains(func(part *expr.Expr) bool {
		return failsItself(part) && (!slices.ContainsFunc(overflows, part.Is) || part.Args[0].Type.ID == column.Varchar)
	})
}
