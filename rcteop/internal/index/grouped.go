package index

import (
	"fmt"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// Catalog holds the indexes of invariant relations, so that joins on the same keys share one.
type Catalog struct {
	exec    *pipeline.Executor
	indexes map[catalogKey]*Grouped
}

type catalogKey struct {
	source    *pipeline.Relation
	positions string
	band      int
}

// NewCatalog returns an empty catalog.
func NewCatalog(exec *pipeline.Executor) *Catalog {
	return &Catalog{exec: exec, indexes: map[catalogKey]*Grouped{}}
}

// Grouped returns the index of an invariant relation, for a join by some columns that reads others.
func (c *Catalog) Grouped(right Side, keyColumns, payloads []int) *Grouped {
	return c.lookUp(right, keyColumns, payloads, algebra.None)
}

// lookUp gives joins with a band on the column at some position an index of their own, since they reorder its rows.
func (c *Catalog) lookUp(right Side, keyColumns, payloads []int, band int) *Grouped {
	plan := c.exec.Plan
	name := catalogKey{right.Relation, fmt.Sprint(right.Positions(keyColumns)), band}
	x := c.indexes[name]
	if x == nil {
		x = &Grouped{exec: c.exec, name: plan.Columns[keyColumns[0]].Name, source: right.Relation, keys: right.keys(plan, keyColumns), payloads: Columns{}}
		c.indexes[name] = x
	} else {
		right.Readers-- // the index reads it once for both joins
	}
	right.addPayloads(x.payloads, plan, payloads)
	return x
}

// BuildSmall builds side by side the indexes of inputs that are too small to share among threads.
func (c *Catalog) BuildSmall() {
	var small []*Grouped
	run, total := c.exec.Run, 0
	for _, x := range c.indexes {
		if x.source.Refill == nil && x.source.Stored.Rows <= min(2*run.MorselRows(), c.exec.Limits.LazyRows-1) {
			small, total = append(small, x), total+x.source.Stored.Rows
		}
	}
	if len(small) > 1 && total > run.MorselRows()/2 {
		c.exec.Each(len(small), func(w *pipeline.Worker, i int) { small[i].build(w) })
	}
}

// Grouped serves an invariant relation. It is built once, when scanning no longer pays.
type Grouped struct {
	exec     *pipeline.Executor
	name     string
	source   *pipeline.Relation
	keys     []Key
	payloads Columns

	scanner scanner
	sorted  *sorted
	// dropped says that the index no longer counts as a reader of its source.
	dropped bool
}

// Prepare implements Index.
func (x *Grouped) Prepare(sourceRows int) (inline bool) {
	if x.dropped {
		return false
	}
	if x.sorted == nil {
		if x.worthScanning(sourceRows) {
			return true
		}
		x.build(x.exec.Worker(0))
	}
	x.dropped = true
	x.source.DropReader()
	return false
}

func (x *Grouped) worthScanning(probes int) bool {
	limits, rows := x.exec.Limits, x.source.Rows().Rows
	return !x.isPinned() && rows >= limits.LazyRows && probes <= limits.LazyProbes && x.scanner.cost < limits.LazyScans*rows && keys.Plain(x.keys[0].Type)
}

func (x *Grouped) build(w *pipeline.Worker) {
	if x.isPinned() {
		x.sorted = x.fromPin(w.Run)
		return
	}
	rows, start := x.source.Rows(), time.Now()
	x.sorted = newSorted(w.Run, w.Dictionary, rows, x.keys, x.payloads, x.scanner.extents()...)
	x.scanner.free(w.Run)
	w.Counters[pipeline.InvariantBuilds]++
	w.Run.Profile.Add(work.Measurement{Kind: "index", Name: x.name, Rows: int64(rows.Rows), Time: time.Since(start)})
}

// Open implements Index. Until the index is built, only the first worker runs.
func (x *Grouped) Open(w *pipeline.Worker) Cursor {
	var scanned *sorted
	return func(tuples []column.Vector, from, to []int32) *Target {
		w.Counters[pipeline.IndexProbes] += int64(len(from))
		if scanned != nil {
			scanned.free(w.Run.Arena)
			scanned = nil
		}
		if x.sorted == nil && !x.worthScanning(len(from)) {
			x.build(w)
		}
		if x.sorted != nil {
			return x.sorted.locate(tuples, from, to, &w.Scratch)
		}
		w.Counters[pipeline.InputScans]++
		scanned = x.scan(tuples[0].Words[:len(from)])
		return scanned.locate(tuples, from, to, &w.Scratch)
	}
}
