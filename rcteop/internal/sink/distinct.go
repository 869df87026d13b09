package sink

import (
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// Distinct is the sink that stores the rows whose keys it has not seen.
type Distinct struct {
	exec *pipeline.Executor
	keys []int
	seen *keys.SharedSet
	out  *Collector
	// counted says that the profile knows the set to be partitioned.
	counted bool
}

// NewDistinct returns a sink that passes the first row with each value of some columns to out.
func NewDistinct(exec *pipeline.Executor, keyColumns []int, out *Collector) *Distinct {
	return &Distinct{exec: exec, keys: keyColumns, seen: keys.NewSharedSet(exec.Run, len(keyColumns), "the set of rows seen"), out: out}
}

// Reset forgets the keys.
func (d *Distinct) Reset() { d.seen.Reset() }

// Open implements pipeline.Sink.
func (d *Distinct) Open(w *pipeline.Worker) pipeline.Stage {
	encoder, kept, fresh, store := w.NewKeyEncoder(d.keys), w.NewCarrier(algebra.SetOf(d.out.Columns...)), w.NewRows(), d.out.Open(w)
	adder := d.seen.NewAdder()
	return pipeline.StageFunc(func() {
		kept.Forward(adder.Add(encoder.Encode(&w.Frame), fresh[:w.Frame.Rows]), store)
	})
}

// Fork implements pipeline.Sink.
func (d *Distinct) Fork(length pipeline.RoundLength) {
	d.seen.SetConcurrent(true)
	d.out.Fork(length)
}

// Join implements pipeline.Sink.
func (d *Distinct) Join() {
	d.seen.SetConcurrent(false)
	d.out.Join()
	if d.seen.Partitioned() && !d.counted {
		d.counted = true
		d.exec.Worker(0).Counters[pipeline.PartitionedSinks]++
	}
}
