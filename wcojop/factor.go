package wcojop

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

// An aggregate of an expression over several atoms needs no listing if it distributes over the
// expression's operator, as in sum(a.x * b.y), sum(a.x + b.y) and min(a.x + b.y). Each atom then
// gives a share, and elimination sums and multiplies the shares as it does the weights (share.go).

// A factoring is the shares of one aggregate.
type factoring struct {
	semiring
	// shares holds, by atom, one for each row of its input.
	shares map[int][]share
}

func (f *factoring) reads(atom int) bool {
	_, ok := f.shares[atom]
	return ok
}

// A factor is a part of an expression that reads one inner atom.
type factor struct {
	*expr.Expr
	atom    int
	negated bool
}

// factorAggregates factors all the aggregates of expressions, or none: one that is listed makes
// listing the others cheap.
func (j *join) factorAggregates() {
	if j.query.Residual != nil || len(j.query.Operands) == 0 {
		return
	}
	q := *j.query
	q.Operands, q.Aggregates = nil, slices.Clone(q.Aggregates)
	for i, a := range j.query.Aggregates {
		if a.Computed == nil {
			continue
		}
		f := j.query.newFactoring(a)
		if f == nil {
			return
		}
		q.Aggregates[i] = Aggregate{Function: a.Function, factored: f}
	}
	if !j.gathersShares(&q) {
		return
	}
	for i, a := range j.query.Aggregates {
		if a.Computed != nil && !j.computeShares(q.Aggregates[i].factored, a.Computed) {
			q.freeShares(j.run.Arena)
			return
		}
	}
	j.query = &q
	j.note("the aggregates of expressions are factored")
}

func (q *Query) freeShares(arena *mem.Arena) {
	for _, a := range q.Aggregates {
		if a.factored != nil {
			for _, shares := range a.factored.shares {
				mem.Free(arena, shares)
			}
		}
	}
}

// newFactoring returns a factoring whose shares are yet empty, or nil if the aggregate has none.
func (q *Query) newFactoring(a Aggregate) *factoring {
	ring, known := semiringOf(a.Function, a.Computed)
	if !known {
		return nil
	}
	f := &factoring{semiring: ring, shares: map[int][]share{}}
	bound := q.walkFactors(ring, factor{Expr: a.Computed}, func(part factor) float64 {
		f.shares[part.atom] = nil
		return 0
	})
	if bound != 0 {
		return nil
	}
	return f
}

// walkFactors visits the factors of an expression. Given the greatest magnitude of each, it returns
// that of the whole, or infinity if some part is no factor or might overflow its type.
func (q *Query) walkFactors(ring semiring, e factor, visit func(factor) float64) (bound float64) {
	atom, single := q.soleAtom(e.Expr)
	arg := func(i int, negated bool) float64 {
		return q.walkFactors(ring, factor{e.Args[i], atom, e.negated != negated}, visit)
	}
	limit, signed := rangeOf(e.Type)
	switch {
	case limit == 0 || e.Type.Floating() != ring.floating:
		return math.Inf(1)
	case single && q.Atoms[atom].Role == Inner:
		bound = visit(factor{e.Expr, atom, e.negated})
	case e.Is(expr.Cast) && signed && e.Type.Scale == e.Args[0].Type.Scale:
		bound = arg(0, false)
	case len(e.Args) != 2:
		return math.Inf(1)
	case ring.multiplies && e.Is("*"):
		bound = arg(0, false) * arg(1, false)
	case !ring.multiplies && (e.Is("+") || e.Is("-") && signed):
		bound = arg(0, false) + arg(1, e.Is("-"))
	default:
		return math.Inf(1)
	}
	if bound < limit {
		return bound
	}
	return math.Inf(1) // also for NaN
}

// soleAtom returns an atom that an expression reads, and whether it reads no other. A constant goes
// with the first operand.
func (q *Query) soleAtom(e *expr.Expr) (atom int, single bool) {
	operands := e.Columns()
	if len(operands) == 0 {
		return q.Operands[0].Atom, true
	}
	atom = q.Operands[operands[0]].Atom
	return atom, !slices.ContainsFunc(operands, func(operand int) bool { return q.Operands[operand].Atom != atom })
}

// rangeOf returns a magnitude below which shares of a type are safe, or 0 if it cannot have any.
// Exact ones then fit a word, so that 128 bits hold the sum of any number that can be counted.
func rangeOf(t *column.Type) (limit float64, signed bool) {
	const exactLimit, floatLimit = 1 << 62, 1e200
	if low, high, isInteger := t.IntegerRange(); isInteger {
		return min(float64(high), exactLimit), low < 0
	}
	switch t.ID {
	case column.Double:
		return floatLimit, true
	case column.HugeInt:
		return exactLimit, true
	case column.Decimal:
		return min(math.Pow10(t.Width)/2, exactLimit), true
	default:
		return 0, false
	}
}

// gathersShares reports whether elimination brings all shares of each aggregate into one relation.
// That depends on no data, so it is tried on empty inputs.
func (j *join) gathersShares(q *Query) bool {
	trial := &join{query: q, run: j.run.Alone(), given: j.given}
	for _, input := range j.inputs {
		trial.inputs = append(trial.inputs, column.NewTable(j.run.Arena, input.Types, sharesPurpose))
	}
	trial.declareVariables()
	trial.encode(keys.NewDictionary(j.run.Arena), false)
	trial.filterAtoms()
	trial.absorbFringe()
	seen := map[int]bool{}
	for _, r := range trial.relations {
		for aggregate := range r.shares {
			if seen[aggregate] {
				return false
			}
			seen[aggregate] = true
		}
	}
	return true
}

// computeShares evaluates the factors on all rows of their inputs. It reports false if some row
// fails or might overflow, as only listing can tell whether that row joins, or if memory runs out.
func (j *join) computeShares(f *factoring, e *expr.Expr) bool {
	bound := math.Inf(1)
	err := fault.Catch(func() {
		bound = j.query.walkFactors(f.semiring, factor{Expr: e}, func(part factor) float64 { return j.addFactor(f, part) })
	})
	if class := fault.ClassOf(err); class == fault.Interrupt || class == fault.Bug {
		fault.Check(err)
	}
	return !math.IsInf(bound, 1)
}

// addFactor multiplies the shares of an atom by a factor, and returns its greatest magnitude.
func (j *join) addFactor(f *factoring, part factor) float64 {
	arena, input := j.run.Arena, j.inputs[j.query.Atoms[part.atom].Input]
	if f.shares[part.atom] == nil {
		f.shares[part.atom] = mem.Raw[share](arena, input.Rows, sharesPurpose)
		j.fillNeutral(f.shares[part.atom], f.semiring, func(int) int64 { return 1 })
	}
	shares, overInput := f.shares[part.atom], part.Remap(func(operand int) int { return j.query.Operands[operand].Column })
	greatest := make([]float64, j.partsFor(input.Rows, 0))
	j.run.Each(len(greatest), func(_, task int) {
		heap, batch := column.NewHeap(arena, sharesPurpose), new(column.Batch)
		defer heap.Free()
		evaluator := expr.NewEvaluator(overInput, j.run, heap)
		j.inBatches(input.Rows*task/len(greatest), input.Rows*(task+1)/len(greatest), func(rows []int32) {
			from := int(rows[0])
			heap.Reset()
			input.View(batch, from, from+len(rows))
			greatest[task] = max(greatest[task], f.multiply(shares[from:][:len(rows)], part, evaluator.Eval(batch)))
		})
	})
	// The factors are combined in another order than written, so a small one must not excuse the others.
	return max(slices.Max(greatest), 1)
}

// multiply gives each share one value of a factor, and returns their greatest magnitude.
func (s semiring) multiply(shares []share, part factor, values column.Vector) (greatest float64) {
	for i := range shares {
		var own share
		if !values.IsNull(i) {
			own = s.shareOf(part, values.Words[i])
		}
		shares[i], greatest = s.times(shares[i], own), max(greatest, s.magnitude(own))
	}
	return greatest
}

func (s semiring) shareOf(part factor, word int64) share {
	switch {
	case s.floating:
		return floatShare(column.FloatOf(word), 1)
	case part.negated:
		return share{wide.Read(part.Type, word).Neg(), 1}
	default:
		return share{wide.Read(part.Type, word), 1}
	}
}
