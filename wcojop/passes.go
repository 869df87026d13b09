package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/wcojop/internal/encode"
	"github.com/quiver-duckdb/quiver/wcojop/internal/output"
)

// A pass is the join for one of Query.Passes. The distinct values at each end of a path take linear
// time, where their combinations take that of the whole join.
type pass struct {
	*output.Result
	// columns says where in the query's result each of the pass's belongs.
	columns []int
}

// passes are a result whose readers go through each pass.
type passes struct {
	all   []pass
	width int
}

func (q *Query) startPasses(run *work.Run, inputs encode.Inputs) passes {
	p := passes{width: len(q.Outputs) + len(q.Aggregates)}
	for _, own := range q.Passes {
		narrow, columns := q.passOf(own)
		p.all = append(p.all, pass{output.NewResult(narrow.compile(run, inputs, nil), nil), columns})
	}
	return p
}

// passOf returns the query for one of Passes, and the columns of the result that it fills.
func (q *Query) passOf(own int) (narrow *Query, columns []int) {
	narrow = new(*q)
	narrow.Outputs, narrow.Passes = nil, nil
	for col, o := range q.Outputs {
		if col == own || !slices.Contains(q.Passes, col) {
			narrow.Outputs, columns = append(narrow.Outputs, o), append(columns, col)
		}
	}
	if own != q.Passes[0] {
		narrow.Aggregates = nil
	}
	for i := range narrow.Aggregates {
		columns = append(columns, len(q.Outputs)+i)
	}
	return narrow, columns
}

// Progress implements operator.Result.
func (p passes) Progress() (fraction float64) {
	for _, each := range p.all {
		fraction += each.Progress() / float64(len(p.all))
	}
	return fraction
}

// NewReader implements operator.Result.
func (p passes) NewReader() operator.Reader {
	return &passReader{
		left: p.all, reader: p.all[0].NewReader(), batch: column.Batch{Columns: make([]column.Vector, p.width)},
		nulls: column.Vector{Words: make([]int64, column.BatchRows), Nulls: slices.Repeat([]bool{true}, column.BatchRows)},
	}
}

type passReader struct {
	left   []pass
	reader operator.Reader // of the first that is left
	batch  column.Batch
	nulls  column.Vector
}

// Next implements operator.Reader.
func (r *passReader) Next() (*column.Batch, error) {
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
