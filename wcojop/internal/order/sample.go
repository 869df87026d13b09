package order

import (
	"cmp"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/sorting"
	"github.com/quiver-duckdb/quiver/internal/index/intersect"
	"github.com/quiver-duckdb/quiver/internal/logical/condition"
	"github.com/quiver-duckdb/quiver/wcojop/internal/band"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// A sample is tuples of the cross product: a random row of each relation. It shows how selective the
// conditions are, but not whether rows that share a key are more alike than others.
type sample struct {
	*relation.Join
	layout relation.Layout
	// size is 0 if some relation has no rows.
	size     int
	operands *column.Batch
	heap     *column.Heap

	read map[*expr.Expr][]*relation.Relation
	// passing has the tuples that each condition passes, or fails on.
	passing map[*expr.Expr]intersect.Bitset
	ascend  map[[2]*expr.Expr]bool
}

func newSample(j *relation.Join) *sample {
	const fewestTuples = 64
	s := &sample{
		Join: j, read: map[*expr.Expr][]*relation.Relation{}, passing: map[*expr.Expr]intersect.Bitset{}, ascend: map[[2]*expr.Expr]bool{},
	}
	var lanes [][]int32
	for _, r := range j.Relations {
		s.size = max(s.size, min(max(r.Rows/4, fewestTuples), column.BatchRows))
	}
	random := rand.New(rand.NewPCG(0, 0)) //nolint:gosec // a repeatable sample
	for _, r := range j.Relations {
		if r.Rows == 0 {
			s.size = 0
		}
		rows := make([]int32, s.size)
		for i := range rows {
			rows[i] = random.Int32N(int32(r.Rows))
		}
		s.layout, lanes = append(s.layout, relation.RowsOf(r)), append(lanes, rows)
	}
	reader := j.NewOperandReader(s.layout, j.AllConditions()...)
	s.operands, s.heap = reader.Read(lanes, s.size), reader.Heap
	return s
}

// relationsOf returns those from which an expression reads its operands, in the order of the join.
func (s *sample) relationsOf(e *expr.Expr) []*relation.Relation {
	if relations, known := s.read[e]; known {
		return relations
	}
	var lanes []int
	for _, c := range s.ReadBy(e) {
		lanes = append(lanes, s.layout.Find(c))
	}
	slices.Sort(lanes)
	var relations []*relation.Relation
	for _, lane := range slices.Compact(lanes) {
		relations = append(relations, s.layout[lane].Relation)
	}
	s.read[e] = relations
	return relations
}

func (s *sample) evaluator(e *expr.Expr) *expr.Evaluator {
	s.heap.Reset()
	return expr.NewEvaluator(e, s.Run, s.heap)
}

func (s *sample) passes(e *expr.Expr) intersect.Bitset {
	if s.passing[e] == nil {
		var tuples []int32
		succeeded := relation.Attempt(func() { tuples = s.evaluator(e).Select(s.operands) })
		if !succeeded {
			tuples = s.evaluator(condition.Lenient(e)).Select(s.operands)
		}
		s.passing[e] = make(intersect.Bitset, intersect.Words(s.size))
		s.passing[e].Add(tuples...)
	}
	return s.passing[e]
}

// jointSelectivity returns the fraction of the tuples that pass all of some conditions.
func (s *sample) jointSelectivity(conditions []*expr.Expr) float64 {
	if len(conditions) == 0 || s.size == 0 {
		return 1
	}
	all := slices.Clone(s.passes(conditions[0]))
	for _, e := range conditions[1:] {
		for i, word := range s.passes(e) {
			all[i] &= word
		}
	}
	passed := 0
	for _, word := range all {
		passed += bits.OnesCount32(word)
	}
	const unseen = 0.5 // what is not in the sample may still be there
	return max(float64(passed), unseen) / float64(s.size)
}

// selectivity takes conditions for independent if they read different relations. That lets it
// estimate fractions far below one tuple of the sample.
func (s *sample) selectivity(tests Tests) float64 {
	fraction := 1.0
	for _, c := range tests.Comparisons {
		if c.Operator != query.NotEqual {
			fraction /= 2
		}
	}
	for left := slices.Clone(tests.Conditions); len(left) > 0; {
		read := s.relationsOf(left[0])
		var alike, others []*expr.Expr
		for _, e := range left {
			if slices.Equal(s.relationsOf(e), read) {
				alike = append(alike, e)
			} else {
				others = append(others, e)
			}
		}
		fraction, left = fraction*s.jointSelectivity(alike), others
	}
	return fraction
}

// bandSelectivity returns the fraction of a group that lies in the range of a band.
func (s *sample) bandSelectivity(b *band.Band) float64 {
	const looseSlack = 2
	var tests []*expr.Expr
	for _, l := range slices.Concat(b.Limits, b.Loose) {
		tests = append(tests, l.Test)
	}
	return min(s.jointSelectivity(tests[:len(b.Limits)]), looseSlack*s.jointSelectivity(tests))
}

// ascendTogether reports whether two keys of a relation put nearly all pairs of its rows in one order.
func (s *sample) ascendTogether(a, b *expr.Expr) bool {
	const agreeingFraction = 0.9
	together, known := s.ascend[[2]*expr.Expr{a, b}]
	if known || s.size == 0 {
		return together
	}
	orders := func(key *expr.Expr) []int {
		values, signs := []sorting.Key{{Type: key.Type, Values: s.evaluator(key).Eval(s.operands)}}, make([]int, s.size-1)
		for i := range signs {
			signs[i] = sorting.Compare(values, int32(i), int32(i+1))
		}
		return signs
	}
	first, agreeing := orders(a), 0.0
	for i, sign := range orders(b) {
		agreeing += float64(column.BoolWord(sign*first[i] >= 0))
	}
	together = agreeing >= agreeingFraction*float64(len(first))
	s.ascend[[2]*expr.Expr{a, b}] = together
	return together
}

// cheapestFirst orders conditions by what it costs each to reject a tuple that the earlier ones passed.
func (s *sample) cheapestFirst(conditions []*expr.Expr) []*expr.Expr {
	ordered := slices.Clone(conditions)
	for done := range len(ordered) - 1 {
		before := s.jointSelectivity(ordered[:done])
		price := func(e *expr.Expr) float64 {
			const fewestRejected = 0.01
			passed := s.jointSelectivity(append(slices.Clip(ordered[:done]), e)) / before
			return evaluationCost(e) / max(1-passed, fewestRejected)
		}
		best := slices.MinFunc(ordered[done:], func(a, b *expr.Expr) int { return cmp.Compare(price(a), price(b)) })
		at := done + slices.Index(ordered[done:], best)
		ordered[done], ordered[at] = ordered[at], ordered[done]
	}
	return ordered
}

// testingCost returns what it takes to put one tuple through some tests, in their order.
func (s *sample) testingCost(tests Tests) float64 {
	cost := compareCost * float64(len(tests.Comparisons))
	for i, e := range tests.Conditions {
		cost += s.jointSelectivity(tests.Conditions[:i]) * evaluationCost(e)
	}
	return cost
}
