package agg

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/release"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

func (f *Function) bindTotal() {
	t, average := f.Arguments[0], f.Name == "avg"
	f.Mergeable = true
	switch {
	case t.Floating() && f.Result.ID == column.Double:
		f.newStates = func(run *work.Run) States {
			return &floatTotals{slotted: slotsIn[floatTotal](run.Arena), average: average, product: f.Name == "product"}
		}
	case f.Name == "product" || !t.Integral() && t.ID != column.Decimal && t.ID != column.Boolean:
	case average && f.Result.ID == column.Double, !average && f.Result.Layout == column.LayoutInt128:
		f.newStates = func(run *work.Run) States { return &totals{slotsIn[total](run.Arena), t, average, false} }
	}
}

// ThroughSum returns the function with an average taken from a sum, so that it fails where that does.
func (f *Function) ThroughSum() *Function {
	if f.Name != "avg" || f.Arguments[0].ID != column.Decimal {
		return f
	}
	rewritten := *f
	rewritten.newStates = func(run *work.Run) States { return &totals{slotsIn[total](run.Arena), f.Arguments[0], true, true} }
	return &rewritten
}

type total struct {
	sum  wide.Int
	rows int64
}

// totals is sum or avg of integers or decimals.
type totals struct {
	slotted[total]
	t                   *column.Type
	average, throughSum bool
}

func (t *totals) Update(slots []int32, arguments []column.Vector) {
	states, argument := t.states, arguments[0]
	words := argument.Words[:len(slots)]
	if len(argument.Nulls) == 0 && !t.t.Boxed() {
		signs := -column.BoolWord(t.t.Layout != column.LayoutUint64)
		if isOneRun(slots) {
			state := states[slots[0]]
			for _, word := range words {
				state = state.with(word, signs)
			}
			states[slots[0]] = state
			return
		}
		for i, word := range words {
			state := &states[slots[i]]
			*state = state.with(word, signs)
		}
		return
	}
	for i, word := range words {
		if !argument.IsNull(i) {
			state := &states[slots[i]]
			*state = total{checked(state.sum.Add(wide.Read(t.t, word))), state.rows + 1}
		}
	}
}

// with adds a word, extended by its sign if signs is all ones.
func (t total) with(word, signs int64) total {
	low, carry := bits.Add64(t.sum.Low, uint64(word), 0)
	return total{wide.Int{Low: low, High: t.sum.High + word>>63&signs + int64(carry)}, t.rows + 1}
}

func checked(sum wide.Int, fits bool) wide.Int {
	if !fits {
		fault.Raise(fault.OutOfRange, "Overflow in HUGEINT addition: the sum does not fit")
	}
	return sum
}

func (t *totals) Merge(slots []int32, source States, sourceSlots []int32, times []int64) {
	from, states := sameKind[*totals](source).states, t.states
	if times == nil && !t.average {
		for i, slot := range slots {
			state, more := &states[slot], &from[sourceSlots[i]]
			sum, fits := state.sum.Add(more.sum)
			*state = total{sum, state.rows | more.rows}
			if !fits {
				checked(sum, fits)
			}
		}
		return
	}
	for i, slot := range slots {
		state, more, repeats := &states[slot], from[sourceSlots[i]], timesOf(times, i)
		if repeats != 1 {
			more.sum = checked(more.sum.Mul(wide.Of(repeats)))
		}
		*state = total{checked(state.sum.Add(more.sum)), mergeRows(t.average, state.rows, more.rows, repeats)}
	}
}

// mergeRows counts only for an average. A sum needs to know no more than that it has a row.
func mergeRows(average bool, rows, more, times int64) int64 {
	if average {
		return addCount(rows, more, times)
	}
	return min(rows|more, 1)
}

func (t *totals) Final(slots []int32, out *column.Buffer, heap *column.Heap) column.Vector {
	r := newResults(out, len(slots))
	for i, slot := range slots {
		switch state := t.states[slot]; {
		case state.rows == 0:
			r.setNull(i)
		case (!t.average || t.throughSum) && t.t.ID == column.Decimal && !state.sum.FitsDecimal() && !release.First():
			fault.Raise(fault.OutOfRange, "Overflow in SUM of DECIMAL: the result has more than %d digits", wide.MaxDigits)
		case t.average:
			r.Words[i] = column.FloatWord(t.mean(state))
		default:
			r.Words[i] = state.sum.Box(heap)
		}
	}
	return r.Vector
}

// mean rounds as DuckDB does, which divides all but its narrowest sums in an 80-bit long double.
func (t *totals) mean(state total) float64 {
	const exactInDouble, longDoubleBits = 1 << 53, 64
	scale := wide.Pow10(t.t.Scale).Float()
	sum, divisor := state.sum.Float(), float64(state.rows)*scale
	quotient := sum / divisor
	if t.t.Layout == column.LayoutInt16 || t.t.Layout == column.LayoutInt8 {
		return quotient
	}
	if math.Abs(sum) < exactInDouble && divisor < exactInDouble {
		// Rounding twice differs from rounding once only very near the middle of two doubles.
		slack := math.FMA(-quotient, divisor, sum) / divisor
		if quotient+slack*1.01 == quotient {
			return quotient
		}
	}
	long := func() *big.Float { return new(big.Float).SetPrec(longDoubleBits) }
	exact, _ := long().Quo(long().SetInt(state.sum.Big()), long().Mul(long().SetInt64(state.rows), big.NewFloat(scale))).Float64()
	return exact
}
