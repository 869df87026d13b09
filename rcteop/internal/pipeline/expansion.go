package pipeline

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/index/spans"
)

// longSpan is the mean length from which spans are expanded whole, and not row by row.
const longSpan = 2

// Expansion repeats each row of a frame once for each member of its span, a batch at a time.
type Expansion struct {
	// Carrier has the columns that are repeated.
	Carrier
	w *Worker

	from, to []int32
	// The present batch is the spans of the rows from first up to end. If the last was cut short, its
	// rest ends at cut; otherwise cut is 0.
	first, end, count int
	cut               int32
	// parents and members are the result of Rows, once listed is set.
	parents, members []int32
	listed           bool
}

// NewExpansion returns an expansion that repeats these columns.
func (w *Worker) NewExpansion(columns []int) Expansion {
	return Expansion{Carrier: w.NewCarrier(columns), w: w, parents: w.NewRows(), members: w.NewRows()}
}

// Start takes the rows in the frame and their spans, which it changes.
func (x *Expansion) Start(from, to []int32) {
	x.Save()
	x.from, x.to, x.end, x.cut = from, to, 0, 0
}

// Next moves on to the next batch, and reports whether there is one.
func (x *Expansion) Next() bool {
	from, to := x.from, x.to[:len(x.from)]
	if x.cut != 0 {
		x.end--
		from[x.end], to[x.end], x.cut = to[x.end], x.cut, 0
	}
	end, count := x.end, 0
	for ; end < len(from) && count < column.BatchRows; end++ {
		count += int(to[end] - from[end])
	}
	if excess := count - column.BatchRows; excess > 0 {
		x.cut, count = to[end-1], column.BatchRows
		to[end-1] -= int32(excess)
	}
	x.first, x.end, x.count, x.listed = x.end, end, count, false
	if count > 0 {
		x.w.Handle(JoinedRows, count)
	}
	return count > 0
}

// Count returns the size of the batch.
func (x *Expansion) Count() int { return x.count }

// Spans returns the spans of the batch.
func (x *Expansion) Spans() (from, to []int32) { return x.from[x.first:x.end], x.to[x.first:x.end] }

// Short reports whether the spans of the batch are best read row by row.
func (x *Expansion) Short() bool { return x.count < longSpan*(x.end-x.first) }

// Rows returns, for each row of the batch, the row that it repeats and its member of that row's span.
func (x *Expansion) Rows() (parents, members []int32) {
	if !x.listed {
		from, to := x.Spans()
		spans.List(x.parents, x.members, from, to, int32(x.first))
		x.listed = true
	}
	return x.parents[:x.count], x.members[:x.count]
}

// Repeat puts the repeated columns of the batch in the frame.
func (x *Expansion) Repeat() {
	from, to := x.Spans()
	for i, col := range x.columns {
		source, buffer := &x.saved[i], &x.buffers[i]
		if len(source.Nulls) > 0 || x.Short() {
			parents, _ := x.Rows()
			x.frame.Columns[col] = buffer.Gather(*source, parents)
			continue
		}
		spans.Repeat(buffer.Words(x.count+spans.Slack), source.Words[x.first:x.end], from, to)
		x.frame.Columns[col] = column.Vector{Words: buffer.Words(x.count)}
	}
	x.frame.Rows = x.count
}
