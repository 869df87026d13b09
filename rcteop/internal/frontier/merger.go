package frontier

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

const (
	// A frontier of the trial's size shows that paths converge if one row in so many repeats another:
	// repeats grow with the square of the size, so they will soon be many.
	earlyRepeats = 512
	// One that is largeTrial times that size must already lose one row in lateRepeats.
	largeTrial, lateRepeats = 16, 5
	// Merging ends after so many frontiers in a row that fail the trial. Paths may meet in every other epoch.
	mostFailures = 2
)

// merger merges identical rows for as long as that pays.
type merger struct {
	exec *pipeline.Executor
	// count is None, or the position of the counts.
	count int
	// encoded are the positions of boxes, and plain those of all else. Floats must have the same bits.
	encoded, plain []int
	encoder        pipeline.KeyEncoder
	seen           *keys.Table
	tuple          []column.Vector
	slots, fresh   []int32

	kept     choice
	counts   []int64
	failures int
}

func newMerger(exec *pipeline.Executor, merge *algebra.Merge) *merger {
	m, columns := &merger{exec: exec, count: merge.Count, slots: exec.NewRows(), fresh: exec.NewRows()}, exec.Plan.Root.Candidate
	for position, t := range exec.Plan.Types(columns) {
		switch {
		case position == merge.Count:
		case t.Boxed():
			m.encoded = append(m.encoded, position)
		default:
			m.plain = append(m.plain, position)
		}
	}
	m.encoder = exec.NewKeyEncoder(algebra.Pick(columns, m.encoded))
	m.seen = keys.NewTable(exec.Run, len(m.encoded)+len(m.plain), purpose)
	return m
}

func (m *merger) Active() bool { return m.failures < mostFailures }

func (m *merger) Reduce(frontier *column.Batch) *column.Batch {
	limits := &m.exec.Run.Thresholds.Rewrite
	if !m.Active() || frontier.Rows < limits.MergeRows {
		return frontier
	}
	m.seen.Reset()
	m.kept.rows, m.counts = m.kept.rows[:0], m.counts[:0]
	w, columns := m.exec.Worker(0), m.exec.Plan.Root.Candidate
	for from := 0; from < frontier.Rows; from += column.BatchRows {
		to := min(from+column.BatchRows, frontier.Rows)
		w.Scan(frontier, columns, from, to, pipeline.StageFunc(func() { m.add(w, from) }))
		if to >= largeTrial*limits.MergeTrialRows && (to-m.seen.Len())*lateRepeats < to {
			m.failures = mostFailures
			m.seen.Free()
			return frontier
		}
	}
	repeats := frontier.Rows - m.seen.Len()
	if frontier.Rows >= limits.MergeTrialRows && repeats*earlyRepeats < frontier.Rows {
		m.failures++
	} else {
		m.failures = 0
	}
	if repeats == 0 {
		return frontier
	}
	w.Counters[pipeline.MergedRows] += int64(repeats)
	merged := m.kept.gather(m.exec, frontier)
	if m.count != algebra.None {
		copy(merged.Columns[m.count].Words, m.counts)
	}
	return merged
}

// add takes the batch in a worker's frame, which starts at the given row of the frontier.
func (m *merger) add(w *pipeline.Worker, first int) {
	arena, columns, slots := w.Run.Arena, w.Plan.Root.Candidate, m.slots[:w.Frame.Rows]
	m.tuple = append(m.tuple[:0], m.encoder.Encode(&w.Frame)...)
	for _, position := range m.plain {
		m.tuple = append(m.tuple, w.Frame.Columns[columns[position]])
	}
	fresh := m.seen.InsertNew(m.tuple, slots, m.fresh, &w.Scratch)
	for i := range fresh {
		fresh[i] += int32(first)
	}
	m.kept.rows = mem.Append(arena, m.kept.rows, purpose, fresh...)
	if m.count == algebra.None {
		return
	}
	known := len(m.counts)
	m.counts = mem.Resize(arena, m.counts, m.seen.Len(), purpose)
	clear(m.counts[known:])
	var signs int64
	for i, count := range w.Frame.Columns[columns[m.count]].Words {
		m.counts[slots[i]] += count
		signs |= m.counts[slots[i]]
	}
	if signs < 0 {
		fault.Raise(fault.OutOfRange, "the recursion %s has more rows than a BIGINT can count", w.Plan.Root.Name)
	}
}
