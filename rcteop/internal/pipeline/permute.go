package pipeline

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// Permute returns the given rows of a long vector, in the memory of an earlier result.
func Permute(run *work.Run, earlier, source column.Vector, rows []int32) column.Vector {
	const purpose = "sorted rows"
	out := column.Vector{Words: mem.Resize(run.Arena, earlier.Words, len(rows), purpose), Nulls: earlier.Nulls[:0]}
	if len(source.Nulls) > 0 {
		out.Nulls = mem.Resize(run.Arena, out.Nulls, len(rows), purpose)
	}
	if len(rows) <= run.MorselRows() {
		gather(out, source, rows)
		return out
	}
	shared := out // only this copy escapes
	run.Ranges(len(rows), func(_, from, to int) { gather(shared.Slice(from, to), source, rows[from:to]) })
	return out
}

func gather(into, source column.Vector, rows []int32) {
	column.Pick(into.Words, source.Words, rows)
	if len(into.Nulls) > 0 {
		column.Pick(into.Nulls, source.Nulls, rows)
	}
}
