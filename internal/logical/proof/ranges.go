package proof

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// Interval arithmetic. Bounds are floats, so a conclusion that a value fits its type leaves a margin.

var (
	listConcatenations = []string{"list_concat", "list_cat", "array_concat", "array_cat"}
	lengths            = []string{"len", "length", "array_length"}
)

// ColumnRange returns bounds on the values of a column.
func (f *Facts) ColumnRange(col int) algebra.Range {
	if known, ok := f.ranges[col]; ok {
		return known
	}
	bounds, from := algebra.Unbounded, f.origins[col]
	switch {
	case from.value != nil:
		bounds = f.Range(from.value)
	case len(from.choices) > 0:
		bounds = f.ColumnRange(from.choices[0])
		for _, choice := range from.choices[1:] {
			bounds = bounds.Hull(f.ColumnRange(choice))
		}
	case f.InputOf(from.scan) != algebra.None:
		bounds = f.data.Range(f.InputOf(from.scan), from.position)
	case from.scan != nil:
		if proven, ok := f.proven[place{algebra.RecursionOf(from.scan.Source), from.position}]; ok {
			bounds = proven
		}
	}
	bounds.Nullable = bounds.Nullable || f.padded[col]
	f.ranges[col] = clip(bounds, f.plan.Columns[col].Type)
	return f.ranges[col]
}

// Range returns bounds on the values of an expression, on the rows where it does not fail.
func (f *Facts) Range(e *expr.Expr) algebra.Range {
	switch {
	case e.Kind == expr.Column:
		return f.ColumnRange(e.Index)
	case e.Kind == expr.Constant && e.Type.ID != column.Interval && (!Numeric(e.Type) || !e.Type.Boxed()):
		return constantRange(e)
	}
	if bounds, ok := f.arithmetic(e); ok {
		return clip(bounds, e.Type)
	}
	if len(e.Columns()) == 0 && e.Items() == nil {
		bounds, _ := f.data.Constant(e)
		return clip(bounds, e.Type)
	}
	return clip(f.callRange(e), e.Type)
}

func constantRange(e *expr.Expr) algebra.Range {
	value := float64(e.Value.Word) / math.Pow10(e.Type.Scale)
	switch {
	case e.Value.Null:
		return algebra.Range{Nullable: true}
	case e.Type.Layout == column.LayoutList:
		value = float64(len(e.Value.Items))
	case e.Type.Floating():
		value = column.FloatOf(e.Value.Word)
	}
	if math.IsNaN(value) || e.Type.Layout == column.LayoutUint64 || e.Type.Boxed() && e.Type.Layout != column.LayoutList {
		return nullableIf(false, typeRange(e.Type))
	}
	return algebra.Range{Low: value, High: value}
}

// arithmetic returns the range of a call on numbers as if its type were wide enough, and whether the
// call is one that fails only where it is not.
func (f *Facts) arithmetic(e *expr.Expr) (bounds algebra.Range, ok bool) {
	operators := []string{"+", "-", "*", "/", "abs", expr.Cast}
	if !slices.ContainsFunc(operators, e.Is) || !Numeric(e.Type) || slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !Numeric(arg.Type) }) {
		return bounds, false
	}
	a, b := algebra.Range{}, f.Range(e.Args[len(e.Args)-1])
	if len(e.Args) == 2 {
		a = f.Range(e.Args[0])
	}
	switch e.Name {
	case "+":
		bounds = sum(a, b)
	case "-":
		bounds = sum(a, negated(b))
	case "*":
		bounds = product(a, b)
	case "/":
		if b.Low <= 0 {
			return bounds, false
		}
		bounds = product(a, algebra.Range{Low: 1 / b.High, High: 1 / b.Low, Nullable: b.Nullable})
	case "abs":
		bounds = algebra.Range{High: magnitude(b), Nullable: b.Nullable}
	default:
		bounds = b
		if !keepsValue(e) {
			bounds = rounded(b)
		}
	}
	if !a.Finite() || !b.Finite() {
		bounds.High = math.Inf(1)
	}
	return bounds, true
}

// callRange bounds the calls that are not arithmetic.
func (f *Facts) callRange(e *expr.Expr) algebra.Range {
	args := e.Args
	switch {
	case e.Is(expr.Case):
		bounds := f.Range(args[len(args)-1])
		for i := 1; i < len(args); i += 2 {
			bounds = bounds.Hull(f.Range(args[i]))
		}
		return bounds
	case e.Is(expr.Coalesce), e.Is("least"), e.Is("greatest"):
		return nullableIf(f.allNullable(args), f.combined(args, algebra.Range.Hull))
	case e.Items() != nil:
		return algebra.Range{Low: float64(len(args)), High: float64(len(args))}
	case slices.ContainsFunc(listConcatenations, e.Is):
		bounds := f.combined(args, sum)
		return algebra.Range{High: bounds.High, Nullable: f.allNullable(args)}
	case e.Is("||"), e.Is("concat"), e.Is(expr.Cast) && e.Type.ID == column.Varchar && args[0].Type.ID != column.Variant:
		return nullableIf(f.combined(args, algebra.Range.Hull).Nullable, algebra.Unbounded)
	case IsListLength(e), isListCast(e):
		return f.Range(args[0])
	case e.Is("round") && len(args) == 1, e.Is("floor"), e.Is("ceil"):
		return rounded(f.Range(args[0]))
	case isTemporal(e.Type) && (e.Is("+") || e.Is("-") || e.Is(expr.Cast)):
		return f.temporalRange(e)
	case e.Is("sqrt"):
		return algebra.Range{High: max(f.Range(args[0]).High, 1), Nullable: true}
	case e.Is("acos"), e.Is("exp"):
		return algebra.Range{High: math.Inf(1), Nullable: true}
	}
	return algebra.Unbounded
}

func (f *Facts) combined(args []*expr.Expr, combine func(a, b algebra.Range) algebra.Range) algebra.Range {
	bounds := f.Range(args[0])
	for _, arg := range args[1:] {
		bounds = combine(bounds, f.Range(arg))
	}
	return bounds
}

func (f *Facts) allNullable(args []*expr.Expr) bool {
	return !slices.ContainsFunc(args, func(arg *expr.Expr) bool { return !f.Range(arg).Nullable })
}

// IsListLength reports whether e is the number of items in a list.
func IsListLength(e *expr.Expr) bool {
	return slices.ContainsFunc(lengths, e.Is) && len(e.Args) == 1 && e.Args[0].Type.ID == column.List
}

func isListCast(e *expr.Expr) bool {
	return e.Is(expr.Cast) && e.Type.ID == column.List && e.Args[0].Type.ID == column.List
}

// Numeric reports whether a type is a signed or small integer, a decimal or a float.
func Numeric(t *column.Type) bool {
	_, _, integer := t.IntegerRange()
	return integer || t.Floating() || t.ID == column.Decimal || t.ID == column.HugeInt
}

// keepsValue reports whether a cast between numbers gives the very number, unless it fails.
func keepsValue(cast *expr.Expr) bool {
	from, to := cast.Args[0].Type, cast.Type
	if from.Floating() || to.Floating() {
		return to.ID == column.Double && from.Floating()
	}
	return to.Scale >= from.Scale
}

func typeRange(t *column.Type) algebra.Range {
	bounds := algebra.Unbounded
	low, high, integer := t.IntegerRange()
	switch {
	case integer:
		bounds.Low, bounds.High = float64(low), float64(high)
	case t.ID == column.Decimal:
		bounds.High = math.Pow10(t.Width - t.Scale)
		bounds.Low = -bounds.High
	case t.ID == column.HugeInt:
		bounds.Low, bounds.High = -0x1p127, 0x1p127
	case t.ID == column.List:
		bounds.Low, bounds.High = 0, column.MaxRows
	}
	return bounds
}

// clip returns the part of a range that a type can hold. A FLOAT overflows to infinity.
func clip(bounds algebra.Range, t *column.Type) algebra.Range {
	if t.ID == column.Float && magnitude(bounds) >= math.MaxFloat32 {
		return algebra.Unbounded
	}
	limits := typeRange(t)
	bounds.Low, bounds.High = max(bounds.Low, limits.Low), min(bounds.High, limits.High)
	return bounds
}

// fits reports whether a type holds all of a range.
func fits(bounds algebra.Range, t *column.Type) bool {
	const margin = 1 + 1e-6
	limits := typeRange(t)
	if t.ID == column.Float {
		limits.Low, limits.High = -math.MaxFloat32, math.MaxFloat32
	}
	return bounds.Finite() && bounds.Low*margin >= limits.Low && bounds.High*margin < limits.High
}

func nullableIf(nullable bool, bounds algebra.Range) algebra.Range {
	bounds.Nullable = nullable
	return bounds
}

func negated(r algebra.Range) algebra.Range {
	return algebra.Range{Low: -r.High, High: -r.Low, Nullable: r.Nullable}
}

// rounded allows for rounding to a whole number, and to the precision of a FLOAT.
func rounded(r algebra.Range) algebra.Range {
	const relativeError = 1e-6
	return algebra.Range{Low: math.Floor(r.Low - relativeError*math.Abs(r.Low)), High: math.Ceil(r.High + relativeError*math.Abs(r.High)), Nullable: r.Nullable}.Hull(r).OrUnbounded()
}

func sum(a, b algebra.Range) algebra.Range {
	return algebra.Range{Low: a.Low + b.Low, High: a.High + b.High, Nullable: a.Nullable || b.Nullable}.OrUnbounded()
}

func product(a, b algebra.Range) algebra.Range {
	if a.Low >= 0 && b.Low >= 0 && (!a.Finite() || !b.Finite()) {
		return algebra.Range{High: math.Inf(1), Nullable: a.Nullable || b.Nullable}
	}
	corners := []float64{a.Low * b.Low, a.Low * b.High, a.High * b.Low, a.High * b.High}
	return algebra.Range{Low: slices.Min(corners), High: slices.Max(corners), Nullable: a.Nullable || b.Nullable}.OrUnbounded()
}

func magnitude(r algebra.Range) float64 { return max(r.High, -r.Low) }
