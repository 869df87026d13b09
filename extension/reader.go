package extension

import (
	"slices"
	"time"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/extension/internal/transfer"
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
)

// reader is one thread's share of a scan.
type reader struct {
	scan      *scan
	execution *execution
	source    operator.Reader
	writers   []*transfer.Writer
	done      bool
}

func (r *reader) read(chunk cabi.Chunk) {
	if r.execution == nil && !r.done {
		r.execution = r.scan.join()
		r.done = r.execution == nil
	}
	if r.done {
		return
	}
	if !r.execution.use(func() { r.done = !r.fill(chunk) }) {
		fault.Check(errIncomplete)
	}
	if r.done {
		r.scan.leave()
	}
}

// fill writes the next rows, or a heartbeat, and returns false at the end.
func (r *reader) fill(chunk cabi.Chunk) bool {
	for deadline := time.Now().Add(heartbeat); r.open() && time.Now().Before(deadline); {
		batch, err := r.source.Next()
		fault.Check(err)
		if batch == nil {
			return false
		}
		if batch.Rows > 0 {
			r.write(chunk, batch)
			return true
		}
	}
	for i, out := range r.scan.outputs {
		vector := chunk.Vector(i)
		if view := vector.Resize(1); out.typ == nil {
			cabi.Values[bool](view)[0] = false
		} else {
			vector.SetNull(0)
		}
	}
	return true
}

// open waits a heartbeat for the operator to start, and reports whether it has.
func (r *reader) open() bool {
	if r.source != nil {
		return true
	}
	select {
	case <-r.scan.ready:
	case <-time.After(heartbeat):
		return false
	}
	fault.Check(r.scan.err)
	r.writers = make([]*transfer.Writer, len(r.scan.outputs))
	for i, out := range r.scan.outputs {
		if out.typ != nil {
			r.writers[i] = transfer.NewWriter(out.typ, r.execution.run.Arena)
		}
	}
	r.source = r.scan.result.NewReader()
	return true
}

var allAlive = slices.Repeat([]bool{true}, column.BatchRows)

func (r *reader) write(chunk cabi.Chunk, batch *column.Batch) {
	if batch.Rows > column.BatchRows {
		fault.Raise(fault.Bug, "a bug in quiver: a batch of %d rows", batch.Rows)
	}
	for i, out := range r.scan.outputs {
		if vector := chunk.Vector(i); out.typ == nil {
			copy(cabi.Values[bool](vector.Resize(batch.Rows)), allAlive)
		} else {
			r.writers[i].Write(vector, batch.Columns[out.source].Slice(0, batch.Rows))
		}
	}
}
