package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

// A turn is the join for one of Query.Apart. The distinct values at each end of a path take linear
// time, where their combinations take that of the whole join.
type turn struct {
	*result
	// columns says where in the query's result each of the turn's belongs.
	columns []int
}

// turns are a result whose readers go through each turn.
type turns struct {
	all   []turn
	width int
}

func (q *Query) startTurns(run *work.Run, inputs []*column.Table, dictionary *keys.Dictionary) turns {
	t := turns{width: len(q.Outputs) + len(q.Aggregates)}
	for _, own := range q.Apart {
		narrow, columns := q.turnOf(own)
		j := &join{query: narrow, run: run, inputs: inputs}
		j.prepare(dictionary, false)
		t.all = append(t.all, turn{j.newResult(), columns})
	}
	return t
}

// turnOf returns the query for one of Apart, and the columns of the result that it fills.
func (q *Query) turnOf(own int) (turn *Query, columns []int) {
	turn = new(*q)
	turn.Outputs, turn.Apart = nil, nil
	for col, o := range q.Outputs {
		if col == own || !slices.Contains(q.Apart, col) {
			turn.Outputs, columns = append(turn.Outputs, o), append(columns, col)
		}
	}
	if own != q.Apart[0] {
		if turn.Aggregates = nil; q.Residual == nil {
			turn.Operands = nil
		}
	}
	for i := range turn.Aggregates {
		columns = append(columns, len(q.Outputs)+i)
	}
	return turn, columns
}

// Progress implements operator.Result.
func (t turns) Progress() (share float64) {
	for _, each := range t.all {
		share += each.Progress() / float64(len(t.all))
	}
	return share
}

// NewReader implements operator.Result.
func (t turns) NewReader() operator.Reader {
	return &turnReader{
		left: t.all, reader: t.all[0].NewReader(), batch: column.Batch{Columns: make([]column.Vector, t.width)},
		nulls: column.Vector{Words: make([]int64, column.BatchRows), Nulls: slices.Repeat([]bool{true}, column.BatchRows)},
	}
}

type turnReader struct {
	left   []turn
	reader operator.Reader // of the first that is left
	batch  column.Batch
	nulls  column.Vector
}

// Next implements operator.Reader.
func (r *turnReader) Next() (*column.Batch, error) {
	part, err := r.reader.Next()
	switch {
	case err == nil && part == nil && len(r.left) > 1:
		r.left, r.reader = r.left[1:], r.left[1].NewReader()
		return new(column.Batch), nil
	case err != nil || part == nil || part.Rows == 0:
		return part, err
	}
	for col := range r.batch.Columns {
		r.batch.Columns[col] = r.nulls.Slice(0, part.Rows)
	}
	for i, col := range r.left[0].columns {
		r.batch.Columns[col] = part.Columns[i]
	}
	r.batch.Rows = part.Rows
	return &r.batch, nil
}
