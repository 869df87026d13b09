package proof

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// Increment says that a value is one of a frontier's plus an amount. For a list it speaks of the length.
type Increment struct {
	Amount algebra.Range
	// Of is the reading of the frontier whose own row has that value, or nil if that is not known.
	Of *algebra.Scan
}

// Increment returns by how much e exceeds the value at a position of the recursion's frontier, if e
// is that value with others added or subtracted, under casts that keep it.
func (f *Facts) Increment(e *expr.Expr, r *algebra.Recursion, position int) (Increment, bool) {
	if e.Kind == expr.Column {
		return f.columnIncrement(e.Index, place{r, position})
	}
	adds := e.Is("+") && Numeric(e.Type) || slices.ContainsFunc(listConcatenations, e.Is) || e.Is("||") && e.Type.ID == column.List
	switch {
	case IsListLength(e), isListCast(e), e.Is(expr.Cast) && Numeric(e.Type) && Numeric(e.Args[0].Type) && keepsValue(e):
		return f.Increment(e.Args[0], r, position)
	case len(e.Args) != 2:
	case adds:
		for side, arg := range e.Args {
			if base, ok := f.Increment(arg, r, position); ok {
				return Increment{sum(base.Amount, f.addend(e.Args[1-side])), base.Of}, true
			}
		}
	case e.Is("-") && Numeric(e.Type) && Numeric(e.Args[0].Type):
		if base, ok := f.Increment(e.Args[0], r, position); ok && f.Range(e.Args[1]).Finite() {
			return Increment{sum(base.Amount, negated(f.Range(e.Args[1]))), base.Of}, true
		}
	}
	return Increment{}, false
}

// addend allows for a NULL list, which adds no item.
func (f *Facts) addend(e *expr.Expr) algebra.Range {
	bounds := f.Range(e)
	if e.Type.ID == column.List && bounds.Nullable {
		bounds.Low = 0
	}
	return bounds
}

func (f *Facts) columnIncrement(col int, base place) (increment Increment, ok bool) {
	from := f.origins[col]
	switch {
	case from.value != nil:
		increment, ok = f.Increment(from.value, base.of, base.position)
	case from.scan != nil:
		increment.Of = from.scan
		ok = from.scan.Source == (algebra.Frontier{Of: base.of}) && from.position == base.position
	}
	for i, choice := range from.choices {
		var one Increment
		if one, ok = f.columnIncrement(choice, base); !ok {
			break
		}
		if i == 0 {
			increment.Amount = one.Amount
		}
		increment.Amount = increment.Amount.Hull(one.Amount)
	}
	increment.Amount.Nullable = increment.Amount.Nullable || f.padded[col]
	return increment, ok
}

// StepIncrement returns by how much the step moves the value at a position, if it only adds to it.
func (f *Facts) StepIncrement(r *algebra.Recursion, position int) (algebra.Range, bool) {
	increment, ok := f.columnIncrement(r.Step.Columns[position], place{r, position})
	return increment.Amount, ok && passesCandidates(r, position)
}

// passesCandidates reports whether each value at a position of the frontier is that of a candidate.
func passesCandidates(r *algebra.Recursion, position int) bool {
	return r.Stable(position) || slices.ContainsFunc(r.Key.Payloads, func(call algebra.Call) bool {
		return call.Column == r.Result[position] && selects(call) && call.Arguments[0] == r.Candidate[position]
	})
}

// countedEpochs returns an upper bound on the epochs of a recursion, which is infinite unless it has a
// counter: an exact number or a list that every step moves one way by at least some amount, and that is
// held against a limit above each reading of the frontier. A NULL fails that test.
func (f *Facts) countedEpochs(r *algebra.Recursion) float64 {
	epochs := math.Inf(1)
	for position, col := range r.Candidate {
		t := f.plan.Columns[col].Type
		if t.Floating() || !Numeric(t) && t.ID != column.List {
			continue
		}
		amount, ok := f.StepIncrement(r, position)
		if !ok || amount.Nullable || amount.Low <= 0 && amount.High >= 0 {
			continue
		}
		c := counter{f, place{r, position}, amount.Low > 0}
		limit := c.limit()
		if math.IsInf(limit, 1) {
			continue
		}
		start := c.oriented(f.ColumnRange(r.Anchor.Columns[position]))
		if t.ID == column.List {
			start.Low = 0 // a NULL list starts again from no items
		}
		const firstAndLast = 2
		epochs = min(epochs, max(limit-start.Low, 0)/c.oriented(amount).Low+firstAndLast)
	}
	return epochs
}

// counter is a column that the step moves one way. One that falls is reasoned about as its negation.
type counter struct {
	*Facts
	place
	rises bool
}

func (c counter) oriented(bounds algebra.Range) algebra.Range {
	if c.rises {
		return bounds
	}
	return negated(bounds)
}

// limit returns the greatest value with which a row of the frontier can lead to another.
func (c counter) limit() float64 {
	limits := map[*algebra.Scan]float64{}
	algebra.Walk(c.of.Step.Node, func(n algebra.Node) {
		for _, condition := range algebra.Conjuncts(algebra.Required(n)...) {
			scan, limit := c.limitIn(condition)
			if known, ok := limits[scan]; scan != nil && (!ok || limit < known) {
				limits[scan] = limit
			}
		}
	})
	greatest := math.Inf(-1)
	for _, scan := range algebra.ScansOf(c.of.Step.Node, algebra.Frontier{Of: c.of}) {
		limit, ok := limits[scan]
		if !ok {
			return math.Inf(1)
		}
		greatest = max(greatest, limit)
	}
	return greatest
}

// limitIn returns the reading of the frontier whose counter a condition limits, or nil, and the limit.
func (c counter) limitIn(condition *expr.Expr) (*algebra.Scan, float64) {
	value, limit, ok := Inequality(condition, c.rises)
	if !ok {
		return nil, 0
	}
	increment, ok := c.Increment(value, c.of, c.position)
	if !ok {
		return nil, 0
	}
	return increment.Of, c.oriented(c.Range(limit)).High - c.oriented(increment.Amount).Low
}

// Inequality returns the sides of a condition that keeps a value at or below a limit, or if upper is
// false, at or above it.
func Inequality(condition *expr.Expr, upper bool) (value, limit *expr.Expr, ok bool) {
	less := condition.Is(expr.Less) || condition.Is(expr.LessOrEqual)
	switch {
	case !less && !condition.Is(expr.Greater) && !condition.Is(expr.GreaterOrEqual):
		return nil, nil, false
	case less == upper:
		return condition.Args[0], condition.Args[1], true
	}
	return condition.Args[1], condition.Args[0], true
}

// Bound works out the ranges of a recursion's columns, given that no value has been through the step
// more than so many times, which may be infinite. Each range is proven from those before it.
func (f *Facts) Bound(r *algebra.Recursion, steps float64) {
	for position := range r.Candidate {
		if passesCandidates(r, position) {
			f.boundColumn(place{r, position}, steps)
		}
	}
}

func (f *Facts) boundColumn(at place, steps float64) {
	prove := func(bounds algebra.Range) {
		f.proven[at] = bounds
		clear(f.ranges)
	}
	anchor := f.ColumnRange(at.of.Anchor.Columns[at.position])
	// By induction, there is no NULL if the anchor has none and the step makes none from other values.
	prove(nullableIf(anchor.Nullable, algebra.Unbounded))
	bounds := anchor.Hull(f.ColumnRange(at.of.Step.Columns[at.position]))
	if bounds.Nullable {
		prove(algebra.Unbounded)
		bounds = anchor.Hull(f.ColumnRange(at.of.Step.Columns[at.position]))
	}
	if amount, ok := f.StepIncrement(at.of, at.position); ok {
		total := algebra.Range{Nullable: bounds.Nullable}
		if amount.Low < 0 {
			total.Low = steps * amount.Low
		}
		if amount.High > 0 {
			total.High = steps * amount.High
		}
		bounds = sum(anchor, total)
	} else if factors, ok := f.StepFactors(at.of, at.position); ok {
		growth := 1.0
		for _, factor := range factors {
			growth *= max(magnitude(f.Range(factor)), 1)
		}
		// Each step may also round up, by less than 1.
		bounds.High = (magnitude(anchor) + steps) * math.Pow(growth, steps)
		bounds.Low = -bounds.High
	}
	prove(bounds)
}
