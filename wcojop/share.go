package wcojop

import (
	"math"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

const sharesPurpose = "the factors of an aggregate"

// A share is a factored aggregate over a part of the join, of the factors in that part. The zero
// share has no rows.
type share struct {
	// value is an integer, or has the bits of a double in its low half.
	value wide.Int
	// rows counts those in which no factor is NULL.
	rows int64
}

func floatShare(value float64, rows int64) share {
	return share{wide.Int{Low: math.Float64bits(value)}, rows}
}

func (a share) float() float64 { return math.Float64frombits(a.value.Low) }

// A semiring says how shares combine: by plus over alternative rows, and by times over joined ones.
// Nothing overflows while the rows can be counted (see rangeOf), and a measure checks that they can.
type semiring struct {
	floating bool
	// multiplies says that the factors are multiplied, not added.
	multiplies bool
	// prefers is -1 for min, 1 for max and 0 for sum.
	prefers int
}

// semiringOf knows doubles only in a sum of products. Adding them in another order would change
// which is least, and could cancel more digits than the rounding of a sum accounts for.
func semiringOf(function *agg.Function, argument *expr.Expr) (s semiring, known bool) {
	for argument.Is(expr.Cast) {
		argument = argument.Args[0]
	}
	s.prefers, known = map[string]int{"min": -1, "max": 1, "sum": 0}[function.Name]
	s.floating = function.Result.Floating()
	s.multiplies = s.prefers == 0 && (s.floating || argument.Is("*"))
	return s, known && (s.multiplies || !s.floating)
}

// magnitude says how far a factor can carry a result toward the end of its type's range. For a
// double, that includes the end near zero.
func (s semiring) magnitude(a share) float64 {
	switch x := math.Abs(a.float()); {
	case !s.floating:
		return math.Abs(a.value.Float())
	case x == 0:
		return 0
	default:
		return max(x, 1/x)
	}
}

// neutral returns the share of rows that have no factor.
func (s semiring) neutral(rows int64) share {
	switch {
	case !s.multiplies:
		return share{rows: rows}
	case s.floating:
		return floatShare(float64(rows), rows)
	default:
		return share{wide.Of(rows), rows}
	}
}

func (s semiring) plus(a, b share) share {
	rows := plus(a.rows, b.rows)
	switch {
	case s.floating:
		return floatShare(a.float()+b.float(), rows)
	case s.prefers == 0:
		a.value, _ = a.value.Add(b.value)
	case a.rows == 0 || b.rows != 0 && b.value.Cmp(a.value) == s.prefers:
		a.value = b.value
	}
	return share{a.value, rows}
}

func (s semiring) times(a, b share) share {
	rows := times(a.rows, b.rows)
	switch {
	case rows == 0:
		return share{}
	case s.floating:
		return floatShare(a.float()*b.float(), rows)
	case s.multiplies:
		a.value, _ = a.value.Mul(b.value)
		return share{a.value, rows}
	case s.prefers == 0: // each value is in the sum once for each row of the other side
		a.value, _ = a.value.Mul(wide.Of(b.rows))
		b.value, _ = b.value.Mul(wide.Of(a.rows))
	}
	a.value, _ = a.value.Add(b.value)
	return share{a.value, rows}
}

func gatherShares(run *work.Run, shares []share, rows []int32) []share {
	gathered := mem.Raw[share](run.Arena, len(rows), sharesPurpose)
	run.Ranges(len(rows), func(_, from, to int) { column.Pick(gathered[from:to], shares, rows[from:to]) })
	mem.Free(run.Arena, shares)
	return gathered
}

// absorbShares is absorb for the shares, before host's weights change. Matches are guest's by slot.
func (j *join) absorbShares(host, guest *relation, hostSlots, guestSlots []int32, matches []int64) {
	for aggregate, a := range j.query.Aggregates {
		own, inHost := host.shares[aggregate]
		theirs, inGuest := guest.shares[aggregate]
		if !inHost && !inGuest {
			continue
		}
		ring, sums := a.factored.semiring, mem.Make[share](j.run.Arena, len(matches), sharesPurpose)
		j.inBatches(0, len(theirs), func(rows []int32) {
			for _, row := range rows {
				sums[guestSlots[row]] = ring.plus(sums[guestSlots[row]], theirs[row])
			}
		})
		if !inGuest {
			j.fillNeutral(sums, ring, func(slot int) int64 { return guest.role.factor(matches[slot]) })
		}
		if !inHost {
			own = mem.Raw[share](j.run.Arena, host.rows, sharesPurpose)
			j.fillNeutral(own, ring, host.weightOf)
		}
		j.run.Ranges(host.rows, func(_, from, to int) {
			for row := from; row < to; row++ {
				own[row] = ring.times(own[row], sums[hostSlots[row]])
			}
		})
		host.shares[aggregate] = own
		mem.Free(j.run.Arena, theirs)
		mem.Free(j.run.Arena, sums)
	}
}

func (j *join) fillNeutral(shares []share, ring semiring, rows func(at int) int64) {
	j.run.Ranges(len(shares), func(_, from, to int) {
		for at := from; at < to; at++ {
			shares[at] = ring.neutral(rows(at))
		}
	})
}

// finishFactored makes a measure of each factored aggregate, whose shares are by now in one relation.
func (j *join) finishFactored() {
	for _, r := range j.relations {
		for aggregate, a := range j.query.Aggregates {
			if shares, ok := r.shares[aggregate]; ok {
				m := j.measureOf(a, shares)
				m.aggregate, m.covered = aggregate, mem.Append(j.run.Arena, nil, sharesPurpose, r.weights...)
				r.measures = append(r.measures, m)
				mem.Free(j.run.Arena, shares)
			}
		}
		clear(r.shares)
	}
}

func (j *join) measureOf(a Aggregate, shares []share) measure {
	m := measure{function: a.Function}
	if ring := a.factored.semiring; ring.prefers == 0 && !ring.floating { // a sum outgrows its argument's type
		var err error
		m.function, err = agg.Bind(a.Function.Name, []*column.Type{a.Function.Result}, a.Function.Result)
		fault.Check(err)
	}
	arena, heap := j.run.Arena, column.NewLastingHeap(j.run.Arena, sharesPurpose)
	m.values = column.Vector{Words: mem.Make[int64](arena, len(shares), sharesPurpose), Nulls: mem.Make[bool](arena, len(shares), sharesPurpose)}
	j.inBatches(0, len(shares), func(rows []int32) {
		for _, row := range rows {
			if m.values.Nulls[row] = shares[row].rows == 0; shares[row].rows != 0 {
				m.values.Words[row] = shares[row].value.Word(m.function.Arguments[0], heap)
			}
		}
	})
	return m
}
