package band

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

// A linear limit compares words, and its test is a sum of one term that reads only the key and of others
// that do not read it. Those add up to a threshold for each tuple, and a step of the search is then one
// comparison. Most limits are of this kind: b.ts <= a.ts + x, a.n - b.n < 5, date_diff('day', a.ts, b.ts) > 7.
type linear struct {
	// keyTerm reads column 0, and values has it at each position.
	keyTerm *expr.Expr
	values  []int64
	// The test is keyTerm < threshold, or its negation, where threshold is offset plus the terms.
	terms   []term
	offset  int64
	negated bool
}

type term struct {
	*expr.Expr
	sign int64
}

func readsKey(e *expr.Expr) bool { return slices.Contains(e.Columns(), 0) }

// linearOf takes a test that reads its key from column 0, and returns nil unless it is linear.
func linearOf(test *expr.Expr) *linear {
	if !ascendsWithWords(test.Args[0].Type) || test.Args[0].Type.Scale != test.Args[1].Type.Scale {
		return nil
	}
	terms := slices.Concat(termsOf(test.Args[0], 1), termsOf(test.Args[1], -1)) // whose sum is compared with 0
	at := slices.IndexFunc(terms, func(t term) bool { return readsKey(t.Expr) })
	key, name := terms[at], test.Name
	if len(key.Columns()) > 1 || len(terms) > mostTerms {
		return nil
	}
	if key.sign < 0 {
		name, _ = expr.Mirror(name)
	}
	l := &linear{keyTerm: key.Expr, terms: slices.Delete(terms, at, at+1), negated: name == expr.Greater || name == expr.GreaterOrEqual}
	l.offset = column.BoolWord(name == expr.LessOrEqual || name == expr.Greater)
	for i := range l.terms {
		l.terms[i].sign *= -key.sign
	}
	return l
}

// termsOf returns expressions whose words add up to that of e.
func termsOf(e *expr.Expr, sign int64) []term {
	countsAlike := func(arg *expr.Expr) bool {
		return (isNumber(arg.Type) || arg.Type.ID == column.Date) && ascendsWithWords(arg.Type) && arg.Type.Scale == e.Type.Scale
	}
	exact := len(e.Args) > 0 && countsAlike(e) && !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !countsAlike(arg) })
	switch {
	case !readsKey(e) || len(e.Columns()) == 1:
	case exact && e.Is("+") && len(e.Args) == 2:
		return slices.Concat(termsOf(e.Args[0], sign), termsOf(e.Args[1], sign))
	case exact && e.Is("-") && len(e.Args) == 2:
		return slices.Concat(termsOf(e.Args[0], sign), termsOf(e.Args[1], -sign))
	case exact && e.Is(expr.Cast):
		return termsOf(e.Args[0], sign)
	case countsBoundaries(e):
		since := func(moment *expr.Expr) *expr.Expr {
			return expr.NewCall(e.Name, e.Type, e.Args[0], expr.NewConstant(column.Value{}, moment.Type), moment)
		}
		return []term{{since(e.Args[2]), sign}, {since(e.Args[1]), -sign}}
	}
	return []term{{e, sign}}
}

// countsBoundaries reports whether e is a date_diff that is the difference of those from any other
// moment. That of weeks is not: it divides the days between.
func countsBoundaries(e *expr.Expr) bool {
	units := []string{"year", "month", "day", "hour", "minute", "second"}
	return (e.Is("date_diff") || e.Is("datediff")) && slices.Contains(units, strings.TrimSuffix(strings.ToLower(e.Args[0].Value.Bytes), "s"))
}

// So many terms, each of a magnitude below largestTerm, have a sum that fits a word.
const mostTerms, largestTerm = 4, 1 << 60

// keyTermValues returns a function of the sort key at each position. Limits share it where they can.
func (x *index) keyTermValues(run *work.Run, keyTerm *expr.Expr, sortKeys []int64) []int64 {
	if keyTerm.Kind == expr.Column {
		return sortKeys
	}
	for _, known := range x.keyTerms {
		if known.keyTerm.Same(keyTerm) && unsafe.SliceData(known.sortKeys) == unsafe.SliceData(sortKeys) {
			return known.values
		}
	}
	values, evaluators := mem.Raw[int64](run.Arena, len(sortKeys), purpose), make([]*expr.Evaluator, run.Threads)
	heaps := make([]*column.Heap, run.Threads)
	run.Ranges(int(x.starts[len(x.starts)-1]), func(thread, from, to int) {
		if evaluators[thread] == nil {
			heaps[thread] = column.NewHeap(run.Arena, purpose)
			evaluators[thread] = expr.NewEvaluator(keyTerm, run, heaps[thread])
		}
		for ; from < to; from += column.BatchRows {
			part := sortKeys[from:min(from+column.BatchRows, to)]
			heaps[thread].Reset()
			copy(values[from:], evaluators[thread].Eval(&column.Batch{Columns: []column.Vector{{Words: part}}, Rows: len(part)}).Words[:len(part)])
		}
	})
	x.keyTerms = append(x.keyTerms, keyTermValues{keyTerm, sortKeys, values})
	return values
}

type keyTermValues struct {
	keyTerm          *expr.Expr
	sortKeys, values []int64
}

// setThresholds computes that of each tuple, and empties the range of one that has none. It reports
// false if a term is too large to be added safely.
func (k *Seeker) setThresholds(l *limitSeeker, n int) bool {
	thresholds, largest := k.thresholds[:n], uint64(0)
	tuple.Fill(thresholds, l.linear.offset)
	l.heap.Reset()
	known := column.Batch{Columns: l.known, Rows: n}
	for t, evaluator := range l.terms {
		values, sign := evaluator.Eval(&known), l.linear.terms[t].sign
		for i, word := range values.Words[:n] {
			thresholds[i] += sign * word
			largest = max(largest, uint64(word+largestTerm))
		}
		for i, null := range values.Slice(0, n).Nulls {
			if null {
				k.high[i] = k.low[i]
			}
		}
	}
	return largest < 2*largestTerm
}

// stepLinear is a step of the searches for a linear limit. It returns how many are still under way.
func (k *Seeker) stepLinear(l *limitSeeker, searches int, stride int32, answers []int32) (active int) {
	tuples, firsts, ends, values := k.tuples[:searches], k.first[:searches], k.end[:searches], l.linear.values
	// The values are read first, in a loop so short that many of its cache misses are under way at once.
	probes, probed := k.probe[:searches], k.probed[:searches]
	for i := range probes {
		probes[i] = firsts[i] + min((ends[i]-firsts[i])>>1, stride)
		probed[i] = values[probes[i]]
	}
	flip, thresholds := int32(column.BoolWord(l.lower != l.linear.negated)), k.thresholds
	for i, at := range tuples {
		first, end := halve(firsts[i], ends[i], probes[i], int32(column.BoolWord(probed[i] < thresholds[at]))^flip)
		answers[at] = first
		tuples[active], firsts[active], ends[active] = at, first, end
		active += int(uint32(first-end) >> 31)
	}
	return active
}
