package proof

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// keepsOrder reports whether e gets no worse as the rank gets better. With x such a value, and w one
// that ignores the payloads, these are:
//
//	x + x, x + w, x - w  exact numbers; for floats see addsInOrder
//	x * w, x / w         if w is positive and finite
//	a cast of a number   rounding keeps the order, but for that of 128 bits to a float
//	least, greatest      they skip a NULL, which must not make the result better
func (m *monotonicity) keepsOrder(e *expr.Expr) bool {
	if e.Kind == expr.Column {
		return !m.arbitrary.Has(e.Index)
	}
	if m.ignores(e) {
		return true
	}
	if slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !m.keepsOrder(arg) }) {
		return false
	}
	if e.Is("least") || e.Is("greatest") {
		mayBeNull := func(arg *expr.Expr) bool { return !m.ignores(arg) && m.rangeOf(arg).Nullable }
		return e.Is("greatest") == m.Greatest || !slices.ContainsFunc(e.Args, mayBeNull)
	}
	if !Numeric(e.Type) || slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !Numeric(arg.Type) }) {
		return false
	}
	if e.Is(expr.Cast) {
		return !e.Type.Floating() || !e.Args[0].Type.Boxed()
	}
	if len(e.Args) != 2 {
		return false
	}
	x, w := e.Args[0], e.Args[1]
	if m.ignores(x) && (e.Is("+") || e.Is("*")) {
		x, w = w, x
	}
	switch {
	case !m.ignores(w):
		return e.Is("+") && !e.Type.Floating()
	case e.Is("+"), e.Is("-"):
		return !e.Type.Floating() || m.addsInOrder(x, w, e.Is("-"))
	case e.Is("*"), e.Is("/"):
		factor := m.rangeOf(w)
		return factor.Low > 0 && factor.Finite()
	}
	return false
}

// addsInOrder excludes the one sum of floats that is out of order: minus infinity is the least
// value, and adding infinity to it gives NaN, which is the greatest.
func (m *monotonicity) addsInOrder(x, w *expr.Expr, subtracts bool) bool {
	amount := m.Range(w)
	if subtracts {
		amount = negated(amount)
	}
	return !math.IsInf(amount.High, 1) || !math.IsInf(m.rangeOf(x).Low, -1)
}
