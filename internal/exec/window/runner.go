package window

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/sorting"
)

const purpose = "a window function"

// Runner computes one Function for one goroutine, and keeps its scratch from one call to the next.
type Runner struct {
	function *Function
	run      *work.Run
	sorter   *sorting.Sorter
	keys     []sorting.Key
	cursor   cursor
	// starts says what begins at each position of the sorted rows.
	starts []uint8
	result column.Vector
	heap   *column.Heap
	// aggregator is nil unless the function is an aggregate.
	aggregator *aggregator
}

// A partition also begins with new peers.
const (
	newPeers = 1 + iota
	newPartition
)

// NewRunner returns a runner whose memory lasts until the run closes.
func (f *Function) NewRunner(run *work.Run) *Runner {
	r := &Runner{function: f, run: run, sorter: sorting.NewSorter(run), heap: column.NewHeap(run.Arena, purpose)}
	for _, key := range f.Inputs[:f.partitions] {
		r.keys = append(r.keys, sorting.Key{Type: key.Type})
	}
	for _, order := range f.orders {
		r.keys = append(r.keys, sorting.Key{Type: order.Expression.Type, Descending: order.Descending, NullsFirst: order.NullsFirst})
	}
	r.cursor.arguments = make([]column.Vector, len(f.Inputs)-len(r.keys))
	if f.aggregate != nil {
		r.aggregator = newAggregator(f.aggregate, run, r.heap)
	}
	return r
}

// Compute takes a column for each of the function's Inputs, of any number of rows, and returns the
// result of each row in its place. The result may share boxes with the inputs, and lasts until the
// next call.
func (r *Runner) Compute(inputs column.Batch) column.Vector {
	for i := range r.keys {
		r.keys[i].Values = inputs.Columns[i]
	}
	rows, c := r.sorter.Sort(r.keys, inputs.Rows), &r.cursor
	for arg := range c.arguments {
		source, sorted := inputs.Columns[len(r.keys)+arg], r.resize(&c.arguments[arg], len(rows))
		for position, row := range rows {
			if position%column.BatchRows == 0 {
				r.run.Check()
			}
			sorted.Words[position], sorted.Nulls[position] = source.Words[row], source.IsNull(int(row))
		}
	}
	r.findStarts(rows)
	r.heap.Reset()
	result := r.resize(&r.result, len(rows))
	c.partition, c.peers = span{}, span{}
	if r.aggregator != nil {
		r.aggregator.begin(c.arguments)
	}
	for position, row := range rows {
		if position%column.BatchRows == 0 {
			r.run.Check()
		}
		r.moveTo(position)
		if r.aggregator != nil {
			result.Words[row], result.Nulls[row] = r.aggregator.over(c.frame)
		} else {
			result.Words[row], result.Nulls[row] = r.function.value(c)
		}
	}
	return column.Trimmed(result)
}

func (r *Runner) resize(v *column.Vector, rows int) column.Vector {
	v.Words, v.Nulls = mem.Resize(r.run.Arena, v.Words, rows, purpose), mem.Resize(r.run.Arena, v.Nulls, rows, purpose)
	return *v
}

func (r *Runner) moveTo(position int) {
	c, f := &r.cursor, r.function
	if position == c.partition.end {
		c.partition, c.groups = r.spanFrom(position, newPartition), 0
	}
	if position == c.peers.end {
		c.peers = r.spanFrom(position, newPeers)
		c.groups++
	}
	c.position, c.frame = position, span{position + f.start.rows, position + 1 + f.end.rows}
	if f.start.peers {
		c.frame.start = c.peers.start
	}
	if f.end.peers {
		c.frame.end = c.peers.end
	}
	c.frame.start = min(max(c.frame.start, c.partition.start), c.partition.end)
	c.frame.end = min(max(c.frame.end, c.frame.start), c.partition.end)
}

func (r *Runner) findStarts(rows []int32) {
	r.starts = mem.Resize(r.run.Arena, r.starts, len(rows), purpose)
	clear(r.starts)
	for i, key := range r.keys {
		begins := uint8(newPeers)
		if i < r.function.partitions {
			begins = newPartition
		}
		r.sorter.MarkChanges(key, rows, r.starts, begins)
	}
}

// spanFrom returns the positions from start up to where the next partition or group of peers begins.
func (r *Runner) spanFrom(start int, next uint8) span {
	end := start + 1
	for end < len(r.starts) && r.starts[end] < next {
		end++
	}
	return span{start, end}
}
