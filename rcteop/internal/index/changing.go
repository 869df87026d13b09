package index

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// Changing serves a relation that starts again in each epoch. It sorts a large one on all threads, and
// lists a small one in an index that reuses its memory.
type Changing struct {
	exec     *pipeline.Executor
	source   *pipeline.Relation
	keys     []Key
	payloads Columns

	small *Growing
	// large is nil while the relation is small, and otherwise indexes that version of it.
	large   *sorted
	version int64
}

// NewChanging returns an index by some columns, for a join that reads others.
func NewChanging(exec *pipeline.Executor, right Side, keyColumns, payloads []int) *Changing {
	x := &Changing{
		exec: exec, source: right.Relation, keys: right.keys(exec.Plan, keyColumns), payloads: Columns{},
		small: NewGrowing(exec, right, nil, keyColumns, &right.Version, pipeline.IndexProbes),
	}
	right.addPayloads(x.payloads, exec.Plan, payloads)
	return x
}

// Prepare implements Index.
func (x *Changing) Prepare(sourceRows int) (inline bool) {
	rows := x.source.Rows()
	if x.large != nil && x.version != x.source.Version {
		x.large.free(x.exec.Run.Arena)
		x.large = nil
	}
	if rows.Rows < x.exec.Limits.SortedRows {
		return x.small.Prepare(sourceRows)
	}
	if x.large == nil {
		x.large, x.version = newSorted(x.exec.Run, x.exec.Dictionary, rows, x.keys, x.payloads), x.source.Version
		x.exec.Worker(0).Counters[pipeline.EpochBuilds]++
	}
	return false
}

// Open implements Index.
func (x *Changing) Open(w *pipeline.Worker) Cursor {
	small := x.small.Open(w)
	return func(tuples []column.Vector, from, to []int32) *Target {
		if x.large == nil {
			return small(tuples, from, to)
		}
		w.Counters[pipeline.IndexProbes] += int64(len(from))
		return x.large.locate(tuples, from, to, &w.Scratch)
	}
}
