package proof

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// Factors returns what e multiplies a column by, if it is no more than such a product of exact numbers.
// It takes casts that may round only if rounding is set.
func (f *Facts) Factors(e *expr.Expr, col int, rounding bool) (factors []*expr.Expr, ok bool) {
	switch {
	case !Numeric(e.Type) || e.Type.Floating():
	case e.Kind == expr.Column && e.Index == col:
		return nil, true
	case e.Kind == expr.Column && f.Definition(e.Index) != nil:
		return f.Factors(f.Definition(e.Index), col, rounding)
	case e.Is(expr.Cast) && (rounding || keepsValue(e)):
		return f.Factors(e.Args[0], col, rounding)
	case e.Is("*"):
		for side, arg := range e.Args {
			other := e.Args[1-side]
			if factors, ok = f.Factors(arg, col, rounding); ok && !f.DependsOn(other, col) {
				return append(factors, other), true
			}
		}
	}
	return nil, false
}

// StepFactors is Factors for the value that the step makes of the frontier's at a position.
func (f *Facts) StepFactors(r *algebra.Recursion, position int) ([]*expr.Expr, bool) {
	readings := algebra.ScansOf(r.Step.Node, algebra.Frontier{Of: r})
	if len(readings) != 1 {
		return nil, false
	}
	return f.Factors(f.plan.Ref(r.Step.Columns[position]), readings[0].Columns[position], true)
}

// DependsOn reports whether e reads a column, or one that is computed from it.
func (f *Facts) DependsOn(e *expr.Expr, col int) bool {
	seen, pending := map[int]bool{}, e.Columns()
	for i := 0; i < len(pending); i++ {
		if next := pending[i]; !seen[next] {
			seen[next] = true
			pending = append(pending, f.origins[next].choices...)
			if value := f.origins[next].value; value != nil {
				pending = append(pending, value.Columns()...)
			}
		}
	}
	return seen[col]
}

// Whole reports whether an exact number never has a fraction.
func (f *Facts) Whole(e *expr.Expr) bool {
	switch {
	case !Numeric(e.Type) || e.Type.Floating():
		return false
	case e.Type.ID != column.Decimal || e.Type.Scale == 0:
		return true
	case e.Kind == expr.Column:
		from := f.origins[e.Index]
		if input := f.InputOf(from.scan); input != algebra.None {
			return f.data.Whole(input, from.position)
		}
		return from.value != nil && f.Whole(from.value)
	case e.Is(expr.Cast), e.Is("*"), e.Is("+"), e.Is("-"), e.Is(expr.Coalesce):
		return !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !f.Whole(arg) })
	}
	bounds := constantRange(e)
	return e.Kind == expr.Constant && bounds.Low == bounds.High && bounds.Low == float64(int32(bounds.Low)) && e.Type.Width <= exactDigits
}

// exactDigits is how many decimal digits a float64 always tells apart.
const exactDigits = 15

// Positive reports whether the number at a position is only ever a sum or product of positive ones. It may
// round to 0 or to infinity, but is never -0.0.
func (f *Facts) Positive(r *algebra.Recursion, position int) bool {
	var positive func(e *expr.Expr) bool
	positive = func(e *expr.Expr) bool {
		if e.Is("+") || e.Is("*") {
			return !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !positive(arg) })
		}
		if e.Kind == expr.Column && f.Definition(e.Index) != nil {
			return positive(f.Definition(e.Index))
		}
		if e.Kind == expr.Column && f.passesOn(e.Index, place{r, position}) {
			return true
		}
		if e.Is(expr.Cast) && e.Type.Floating() && Numeric(e.Args[0].Type) {
			return positive(e.Args[0])
		}
		bounds := f.Range(e)
		return bounds.Low > 0 && bounds.Finite()
	}
	return positive(f.plan.Ref(r.Anchor.Columns[position])) && positive(f.plan.Ref(r.Step.Columns[position]))
}
