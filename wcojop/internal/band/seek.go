package band

import (
	"math"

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
	// For a linear limit, thresholds is by tuple and probed by search.
	thresholds, probed []int64
}

// A limitSeeker is what one goroutine needs to evaluate a limit.
type limitSeeker struct {
	preparedLimit
	// known has the values of the parts by tuple, in the columns from which the test reads them.
	known          []column.Vector
	ofParts, terms []*expr.Evaluator
	ofTest         *expr.Evaluator
	heap           *column.Heap
	batch          column.Batch
	buffers        []column.Buffer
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
	k.thresholds, k.probed = tuple.Scratch[int64](j.Run.Arena), tuple.Scratch[int64](j.Run.Arena)
	var parts []*expr.Expr
	for _, l := range s.limits {
		parts = append(parts, l.parts...)
	}
	k.operands = j.NewOperandReader(layout, parts...)
	for _, l := range s.limits {
		k.limits = append(k.limits, k.newLimitSeeker(l))
	}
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

func (k *Seeker) newLimitSeeker(prepared preparedLimit) *limitSeeker {
	run, columns := k.join.Run, 1+len(prepared.parts)
	l := &limitSeeker{preparedLimit: prepared, known: make([]column.Vector, columns), heap: column.NewHeap(run.Arena, purpose)}
	l.ofTest, l.batch.Columns = expr.NewEvaluator(l.test, run, l.heap), make([]column.Vector, columns)
	for range columns {
		l.buffers = append(l.buffers, column.NewBuffer(run.Arena, column.BatchRows))
	}
	for _, part := range l.parts {
		l.ofParts = append(l.ofParts, expr.NewEvaluator(part, run, k.operands.Heap))
	}
	if l.linear != nil {
		for _, t := range l.linear.terms {
			l.terms = append(l.terms, expr.NewEvaluator(t.Expr, run, l.heap))
		}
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
		for i, part := range l.ofParts {
			l.known[1+i] = part.Eval(operands)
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
	isLinear := false
	if l.linear != nil {
		isLinear = k.setThresholds(l, n)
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
		if isLinear {
			active = k.stepLinear(l, active, stride, answers)
			continue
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
		at := tuples[i]
		first, end := halve(firsts[i], ends[i], probes[i], int32(outcome)^flip)
		answers[at] = first
		tuples[active], firsts[active], ends[active] = at, first, end
		active += int(uint32(first-end) >> 31)
	}
	return active
}

// halve returns the part of a range that is after a probe if after is 1, and otherwise the part before
// it. A branch on that would be a coin toss.
func halve(first, end, probe, after int32) (newFirst, newEnd int32) {
	return first ^ (first^(probe+1))&-after, probe ^ (probe^end)&-after
}

// evaluate returns 1 for each tuple for which the test is true at its position, and otherwise 0.
func (l *limitSeeker) evaluate(tuples, positions []int32) []int64 {
	l.heap.Reset()
	l.batch.Rows = len(tuples)
	l.batch.Columns[0] = l.buffers[0].Gather(column.Vector{Words: l.values}, positions)
	for i, known := range l.known[1:] {
		l.batch.Columns[1+i] = l.buffers[1+i].Gather(known, tuples)
	}
	outcomes := l.ofTest.Eval(&l.batch)
	if len(outcomes.Nulls) == 0 {
		return outcomes.Words[:len(tuples)]
	}
	words := l.buffers[0].Words(len(tuples))
	for i := range words {
		words[i] = outcomes.Words[i] & column.BoolWord(!outcomes.Nulls[i])
	}
	return words
}
