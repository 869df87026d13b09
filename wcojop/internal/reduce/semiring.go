package reduce

import (
	"math"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

const annotationsPurpose = "the factors of an aggregate"

// An annotation is a factored aggregate over a part of the join, of the factors in that part. The
// zero annotation has no rows.
type annotation struct {
	// value is an integer, or has the bits of a double in its low half.
	value wide.Int
	// rows counts those in which no factor is NULL.
	rows int64
}

func floatAnnotation(value float64, rows int64) annotation {
	return annotation{wide.Int{Low: math.Float64bits(value)}, rows}
}

func (a annotation) float() float64 { return math.Float64frombits(a.value.Low) }

// A semiring says how annotations combine: by plus over alternative rows, and by times over joined
// ones. Nothing overflows while the rows can be counted (see safeMagnitude), and the result checks
// that they can.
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
func (s semiring) magnitude(a annotation) float64 {
	switch size := math.Abs(a.float()); {
	case !s.floating:
		return math.Abs(a.value.Float())
	case size == 0:
		return 0
	default:
		return max(size, 1/size)
	}
}

// neutral returns the annotation of rows that have no factor.
func (s semiring) neutral(rows int64) annotation {
	switch {
	case !s.multiplies:
		return annotation{rows: rows}
	case s.floating:
		return floatAnnotation(float64(rows), rows)
	default:
		return annotation{wide.Of(rows), rows}
	}
}

// of returns the annotation of one value of a factor.
func (s semiring) of(part factor, word int64) annotation {
	switch {
	case s.floating:
		return floatAnnotation(column.FloatOf(word), 1)
	case part.negated:
		return annotation{wide.Read(part.Type, word).Neg(), 1}
	default:
		return annotation{wide.Read(part.Type, word), 1}
	}
}

func (s semiring) plus(a, b annotation) annotation {
	rows := weight.Plus(a.rows, b.rows)
	switch {
	case s.floating:
		return floatAnnotation(a.float()+b.float(), rows)
	case s.prefers == 0:
		a.value, _ = a.value.Add(b.value)
	case a.rows == 0 || b.rows != 0 && b.value.Cmp(a.value) == s.prefers:
		a.value = b.value
	}
	return annotation{a.value, rows}
}

func (s semiring) times(a, b annotation) annotation {
	rows := weight.Times(a.rows, b.rows)
	switch {
	case rows == 0:
		return annotation{}
	case s.floating:
		return floatAnnotation(a.float()*b.float(), rows)
	case s.multiplies:
		a.value, _ = a.value.Mul(b.value)
		return annotation{a.value, rows}
	case s.prefers == 0: // each value is in the sum once for each row of the other side
		a.value, _ = a.value.Mul(wide.Of(b.rows))
		b.value, _ = b.value.Mul(wide.Of(a.rows))
	}
	a.value, _ = a.value.Add(b.value)
	return annotation{a.value, rows}
}

// multiply gives each annotation one value of a factor, and returns their greatest magnitude.
func (s semiring) multiply(annotations []annotation, part factor, values column.Vector) (greatest float64) {
	for i := range annotations {
		var own annotation
		if !values.IsNull(i) {
			own = s.of(part, values.Words[i])
		}
		annotations[i], greatest = s.times(annotations[i], own), max(greatest, s.magnitude(own))
	}
	return greatest
}

func (x *reducer) neutralAnnotations(ring semiring, n int, rows func(at int) int64) []annotation {
	annotations := mem.Raw[annotation](x.Run.Arena, n, annotationsPurpose)
	x.Run.Ranges(n, func(_, from, to int) {
		for at := from; at < to; at++ {
			annotations[at] = ring.neutral(rows(at))
		}
	})
	return annotations
}

// A side is a relation with the slot of each row's key.
type side struct {
	*relation.Relation
	slots []int32
}

// absorbAnnotations is absorb for one factored aggregate, before the weights of parent change.
// Matches are the weights of child by slot.
func (x *reducer) absorbAnnotations(f *factoring, parent, child side, matches []int64) {
	own, inParent := f.annotations[parent.Relation]
	theirs, inChild := f.annotations[child.Relation]
	if !inParent && !inChild {
		return
	}
	var bySlot []annotation
	if inChild {
		bySlot = mem.Make[annotation](x.Run.Arena, len(matches), annotationsPurpose)
		tuple.InBatches(x.Run, 0, len(theirs), func(rows []int32) {
			for _, row := range rows {
				bySlot[child.slots[row]] = f.plus(bySlot[child.slots[row]], theirs[row])
			}
		})
	} else {
		bySlot = x.neutralAnnotations(f.semiring, len(matches), func(slot int) int64 { return child.Role.Factor(matches[slot]) })
	}
	if !inParent {
		own = x.neutralAnnotations(f.semiring, parent.Rows, parent.WeightOf)
	}
	x.Run.Ranges(parent.Rows, func(_, from, to int) {
		for row := from; row < to; row++ {
			own[row] = f.times(own[row], bySlot[parent.slots[row]])
		}
	})
	f.annotations[parent.Relation] = own
	delete(f.annotations, child.Relation)
	mem.Free(x.Run.Arena, theirs)
	mem.Free(x.Run.Arena, bySlot)
}

// finishFactored makes a partial aggregate of each factoring, whose annotations are by now in one relation.
func (x *reducer) finishFactored() {
	for _, f := range x.factored {
		for r, annotations := range f.annotations {
			a := x.partialAggregateOf(f, annotations)
			a.Covered = mem.Append(x.Run.Arena, nil, annotationsPurpose, r.Weights...)
			r.Aggregates = append(r.Aggregates, a)
		}
	}
	x.freeAnnotations(x.factored)
	x.factored = nil
}

func (x *reducer) partialAggregateOf(f *factoring, annotations []annotation) relation.PartialAggregate {
	function := x.Aggregates[f.index].Function
	if f.prefers == 0 && !f.floating { // a sum outgrows its argument's type
		var err error
		function, err = agg.Bind(function.Name, []*column.Type{function.Result}, function.Result)
		fault.Check(err)
	}
	arena, n := x.Run.Arena, len(annotations)
	values := column.Vector{Words: mem.Make[int64](arena, n, annotationsPurpose), Nulls: mem.Make[bool](arena, n, annotationsPurpose)}
	heap := column.NewLastingHeap(arena, annotationsPurpose)
	tuple.InBatches(x.Run, 0, n, func(rows []int32) {
		for _, row := range rows {
			values.Nulls[row] = annotations[row].rows == 0
			if !values.Nulls[row] {
				values.Words[row] = annotations[row].value.Word(function.Arguments[0], heap)
			}
		}
	})
	return relation.PartialAggregate{Index: f.index, Function: function, Values: values}
}
