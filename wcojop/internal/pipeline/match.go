package pipeline

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/wcojop/internal/band"
	"github.com/quiver-duckdb/quiver/wcojop/internal/order"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

// A matcher finds the rows that the tuples of a batch match in a binary step. It pairs each tuple with
// the rows in its range, and tests the pairs a batch at a time. Only the lanes that the tests read are
// copied for that.
type matcher struct {
	order.Step
	join   *relation.Join
	seeker *band.Seeker
	rows   []int32 // by position

	in *tuple.Batch
	// low and high have the positions that each tuple is yet to be paired with.
	low, high []int32

	// pairs has those of the tuples' lanes that are copied, and one each for the row and for the index of the tuple.
	pairs               *tuple.Batch
	copied              []int
	rowLane, originLane int
	tests               []stage

	probes, tested int64 // for the profile
}

// newMatcher returns a matcher for tuples of a layout.
func newMatcher(j *relation.Join, layout relation.Layout, step order.Step, search *band.Search, pending *recheck) *matcher {
	m := &matcher{Step: step, join: j, seeker: search.NewSeeker(layout), rows: search.Rows()}
	// The tests of a listed inner relation may be run again on the finished tuples, so its row has the same lane in both.
	m.rowLane, m.originLane = len(layout), len(layout)+1
	if step.Listed {
		m.rowLane = slices.Index(layout, blank)
	}
	paired := append(slices.Clone(layout), blank, blank)
	paired[m.rowLane] = relation.RowsOf(step.Relation)
	read := j.ReadBy(step.Match.Conditions...)
	for _, c := range step.Match.Comparisons {
		read = append(read, j.VariableColumn(c.Left), j.VariableColumn(c.Right))
	}
	for _, v := range step.Equal {
		bound, own := j.NewReader(j.VariableColumn(v), layout), j.NewLaneReader(j.VariableColumn(v), paired, m.rowLane)
		m.tests, m.copied = append(m.tests, newIDFilter(j, bound, own, tuple.Equal)), append(m.copied, bound.Lane)
	}
	final := step.Relation.Role != query.Inner || !step.Listed // what matches is decided here
	if final {
		pending = new(recheck)
	}
	m.tests = append(m.tests, newTests(j, paired, step.Match, pending)...)
	if final && pending.filters != nil {
		m.tests = append(m.tests, pending)
	}
	for _, c := range read {
		m.copied = append(m.copied, paired.Find(c))
	}
	slices.Sort(m.copied)
	m.copied = slices.DeleteFunc(slices.Compact(m.copied), func(lane int) bool { return lane == m.rowLane })
	filled := make([]bool, len(paired))
	for _, lane := range append([]int{m.rowLane, m.originLane}, m.copied...) {
		filled[lane] = true
	}
	m.pairs = tuple.NewBatch(j.Run.Arena, filled)
	return m
}

// seek starts on a batch.
func (m *matcher) seek(in *tuple.Batch) {
	m.in = in
	m.low, m.high = m.seeker.Seek(in.Lanes, in.N)
	m.probes += int64(in.N)
}

// pair adds the pairs of a tuple with its next n positions.
func (m *matcher) pair(origin int32, n int) {
	tuple.Repeat(m.pairs.Lanes[m.originLane][m.pairs.N:], origin, n)
	tuple.Ascend(m.pairs.Lanes[m.rowLane][m.pairs.N:], m.low[origin], n)
	m.low[origin] += int32(n)
	m.pairs.N += n
}

// test returns the tuple and the row of each pair that matches, in order, and starts on new pairs.
func (m *matcher) test() (origins, rows []int32) {
	pairs := m.pairs
	m.tested += int64(pairs.N)
	origins, rows = pairs.Lanes[m.originLane], pairs.Lanes[m.rowLane]
	column.Pick(rows, m.rows, rows[:pairs.N])
	for _, lane := range m.copied {
		column.Pick(pairs.Lanes[lane], m.in.Lanes[lane], origins[:pairs.N])
	}
	for _, t := range m.tests {
		if pairs.N > 0 {
			t.take(pairs)
		}
	}
	n := pairs.N
	pairs.Reset()
	return origins[:n], rows[:n]
}

// report adds what the matcher has done to the profile.
func (m *matcher) report() {
	detail := "looked up by key"
	if m.Band != nil {
		detail = "looked up by key, within a band"
	}
	profile := m.join.Run.Profile
	profile.Accumulate(work.Measurement{Kind: "step", Name: m.Relation.Name, Detail: detail, Rows: m.probes})
	profile.Accumulate(work.Measurement{Kind: "counter", Name: "pairs tested", Rows: m.tested})
}
