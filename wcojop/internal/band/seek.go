package band

import (
	"cmp"
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

// Seeker finds the range of positions that each tuple of a batch may match. It serves one goroutine.
//
// All the binary searches of a batch take their steps together. A step is then one vectorized
// evaluation, and its cache misses overlap.
type Seeker struct {
	*Search
	keys     []*relation.Reader
	operands *relation.OperandReader
	limits   []*limitSeeker
	finder   relation.Finder
	ids      [][]int32

	// low and high are the ranges so far.
	low, high []int32
	// The searches that are under way: each has a tuple, and has narrowed its answer to a range from
	// first up to end, of which it tests the position probe next.
	tuples, first, end, probe []int32
}

// A limitSeeker evaluates the test of one limit. That reads the key from column 0, and from the others
// the parts that do not depend on it, which are computed once for each tuple.
type limitSeeker struct {
	lower bool
	// values has the key at each position.
	values  []int64
	parts   []*expr.Evaluator
	known   []column.Vector // the parts, by tuple
	test    *expr.Evaluator
	heap    *column.Heap
	batch   column.Batch
	buffers []column.Buffer
}

// NewSeeker returns a seeker for tuples of a layout that has the keys and the other sides of the limits.
func (s *Search) NewSeeker(layout relation.Layout) *Seeker {
	j, scratch := s.join, func() []int32 { return tuple.Scratch[int32](s.join.Run.Arena) }
	k := &Seeker{Search: s, low: scratch(), high: scratch(), ids: make([][]int32, len(s.Keys))}
	for _, v := range s.Keys {
		k.keys = append(k.keys, j.NewReader(j.VariableColumn(v), layout))
	}
	if s.Band == nil {
		return k
	}
	k.tuples, k.first, k.end, k.probe = scratch(), scratch(), scratch(), scratch()
	limits := slices.Concat(s.Band.Limits, s.Band.Loose)
	tests, parts := make([]*expr.Expr, len(limits)), make([][]*expr.Expr, len(limits))
	for i, l := range limits {
		tests[i], parts[i] = separate(l)
	}
	k.operands = j.NewOperandReader(layout, slices.Concat(parts...)...)
	for i, l := range limits {
		values := s.index.values
		if loose := i - len(s.Band.Limits); loose >= 0 {
			values = s.loose[loose]
		}
		k.limits = append(k.limits, k.newLimitSeeker(l.Lower, values, tests[i], parts[i]))
	}
	// A lower limit comes first, since the upper one is then likely near.
	slices.SortStableFunc(k.limits, func(a, b *limitSeeker) int { return cmp.Compare(column.BoolWord(b.lower), column.BoolWord(a.lower)) })
	return k
}

// separate returns the test of a limit as it reads its key from column 0, and the given parts from the others.
func separate(l Limit) (test *expr.Expr, parts []*expr.Expr) {
	isKey := func(e *expr.Expr) bool { return e == l.Key }
	test = l.Test.Rewrite(func(e *expr.Expr) *expr.Expr {
		switch {
		case isKey(e):
			return expr.NewColumn(0, e.Type)
		case e.Contains(isKey) || len(e.Columns()) == 0:
			return nil
		}
		parts = append(parts, e)
		return expr.NewColumn(len(parts), e.Type)
	})
	return test, parts
}

func (k *Seeker) newLimitSeeker(lower bool, values []int64, test *expr.Expr, parts []*expr.Expr) *limitSeeker {
	run := k.join.Run
	l := &limitSeeker{lower: lower, values: values, known: make([]column.Vector, len(parts)), heap: column.NewHeap(run.Arena, purpose)}
	l.test, l.batch.Columns = expr.NewEvaluator(test, run, l.heap), make([]column.Vector, 1+len(parts))
	for range l.batch.Columns {
		l.buffers = append(l.buffers, column.NewBuffer(run.Arena, column.BatchRows))
	}
	for _, part := range parts {
		l.parts = append(l.parts, expr.NewEvaluator(part, run, k.operands.Heap))
	}
	return l
}

// Seek returns, for each of the first n tuples in lanes, its positions from low up to high. The caller
// may change both.
func (k *Seeker) Seek(lanes [][]int32, n int) (low, high []int32) {
	low, high = k.low[:n], k.high[:n]
	starts := k.index.starts
	for i, group := range k.groups(lanes, n) {
		low[i], high[i] = starts[group], starts[group+1]
	}
	if k.Band == nil {
		return low, high
	}
	operands := k.operands.Read(lanes, n)
	for _, l := range k.limits {
		for i, part := range l.parts {
			l.known[i] = part.Eval(operands)
		}
		k.narrow(l, n)
	}
	return low, high
}

// groups returns the group of each tuple, perhaps in k.high.
func (k *Seeker) groups(lanes [][]int32, n int) []int32 {
	for i, r := range k.keys {
		k.ids[i] = r.ReadIDs(lanes, n)
	}
	switch len(k.keys) {
	case 0:
		clear(k.high[:n])
	case 1:
		return k.ids[0]
	default:
		k.finder.Find(k.index.numbering, k.ids, 0, k.high[:n])
	}
	return k.high[:n]
}

// gallopingSteps is how many steps look for an upper limit right after a lower one, in strides that double.
const gallopingSteps = 3

// narrow moves one end of each range to the first position at which a lower limit is true, or an
// upper limit is not.
func (k *Seeker) narrow(l *limitSeeker, n int) {
	answers := k.high
	if l.lower {
		answers = k.low
	}
	active := 0
	for i := range n {
		k.tuples[active], k.first[active], k.end[active] = int32(i), k.low[i], k.high[i]
		active += int(uint32(k.low[i]-k.high[i]) >> 31)
	}
	for step := 0; active > 0; step++ {
		stride := int32(math.MaxInt32)
		if !l.lower && k.limits[0].lower && step < gallopingSteps {
			stride = 1<<step - 1
		}
		first, end, probe := k.first[:active], k.end[:active], k.probe[:active]
		for i := range probe {
			probe[i] = first[i] + min((end[i]-first[i])>>1, stride)
		}
		active = k.step(l.evaluate(k.tuples[:active], probe), l.lower, answers)
	}
}

// step goes on with each search by the outcome of its probe, and returns how many are still under way.
func (k *Seeker) step(outcomes []int64, lower bool, answers []int32) (active int) {
	tuples, firsts, ends, probes := k.tuples[:len(outcomes)], k.first[:len(outcomes)], k.end[:len(outcomes)], k.probe[:len(outcomes)]
	flip := int32(column.BoolWord(lower))
	for i, outcome := range outcomes {
		// The answer is after the probe, or not. A branch on that would be a coin toss.
		after, at, probe := -(int32(outcome) ^ flip), tuples[i], probes[i]
		first := firsts[i] ^ (firsts[i]^(probe+1))&after
		end := probe ^ (probe^ends[i])&after
		answers[at] = first
		tuples[active], firsts[active], ends[active] = at, first, end
		active += int(uint32(first-end) >> 31)
	}
	return active
}

// evaluate returns 1 for each tuple for which the test is true at its position, and otherwise 0.
func (l *limitSeeker) evaluate(tuples, positions []int32) []int64 {
	l.heap.Reset()
	l.batch.Rows = len(tuples)
	l.batch.Columns[0] = l.buffers[0].Gather(column.Vector{Words: l.values}, positions)
	for i, known := range l.known {
		l.batch.Columns[1+i] = l.buffers[1+i].Gather(known, tuples)
	}
	outcomes := l.test.Eval(&l.batch)
	if len(outcomes.Nulls) == 0 {
		return outcomes.Words[:len(tuples)]
	}
	words := l.buffers[0].Words(len(tuples))
	for i := range words {
		words[i] = outcomes.Words[i] & column.BoolWord(!outcomes.Nulls[i])
	}
	return words
}
