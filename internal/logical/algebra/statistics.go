package algebra

import (
	"math"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// Statistics describes the inputs of a plan, each by its number. Positions are those of a Scan.
type Statistics interface {
	// Rows returns an upper bound on the number of rows.
	Rows(input int) int
	// FanOut estimates how many rows agree with one of them at some positions.
	FanOut(input int, positions []int) float64
	// Range returns bounds on a column.
	Range(input, position int) Range
	// Whole reports whether no value of a decimal column has a fraction.
	Whole(input, position int) bool
	// LongestPath returns the most rows in a chain in which each has at from what the one before has
	// at to. It is infinite if there is a cycle. This costs about as much as an index of the input.
	LongestPath(input, from, to int) float64
	// Constant returns the range of an expression without columns, and whether it can be computed.
	Constant(e *expr.Expr) (Range, bool)
}

// Range bounds a number, the word of a date or timestamp, the microseconds of an interval, or the length
// of a list. A value may be NaN only if High is infinite.
type Range struct {
	Low, High float64
	Nullable  bool
}

// Unbounded is the range that says nothing.
var Unbounded = Range{Low: math.Inf(-1), High: math.Inf(1), Nullable: true}

// Finite reports whether the range excludes infinities and NaN.
func (r Range) Finite() bool { return !math.IsInf(r.Low, 0) && !math.IsInf(r.High, 0) }

// Hull returns the least range that holds both.
func (r Range) Hull(other Range) Range {
	return Range{Low: min(r.Low, other.Low), High: max(r.High, other.High), Nullable: r.Nullable || other.Nullable}
}

// OrUnbounded returns the range, unless arithmetic on infinities has made a bound NaN.
func (r Range) OrUnbounded() Range {
	if math.IsNaN(r.Low) || math.IsNaN(r.High) {
		return Unbounded
	}
	return r
}
