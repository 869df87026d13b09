package wcojop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

// The plain loops over batches that the other files share.

func fill[T int32 | int64](values []T, value T) {
	for i := range values {
		values[i] = value
	}
}

func batchOf[T int32 | int64](arena *mem.Arena) []T {
	return mem.Make[T](arena, column.BatchRows, "a batch of joined rows")
}

// keepPositive narrows ids, in place, to those whose value is not 0.
func keepPositive[T int32 | int64](ids []int32, values []T) []int32 {
	kept := 0
	for _, id := range ids {
		ids[kept] = id
		kept += int(min(values[id], 1))
	}
	return ids[:kept]
}

func shifted(to, from []int32, offset int32) []int32 {
	to = to[:len(from)]
	for i, value := range from {
		to[i] = value + offset
	}
	return to
}

// repeatBlock is how far repeat may write past what it is asked to.
const repeatBlock = 16

// repeat writes n copies of value in whole blocks: most runs are short, and the end of an exact
// loop would be mispredicted.
func repeat(to []int32, value int32, n int) {
	v := value
	block := [repeatBlock]int32{v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v}
	for at := 0; at < n; at += repeatBlock {
		*(*[repeatBlock]int32)(to[at:]) = block
	}
}

// ascend is repeat for the numbers from first on.
func ascend(to []int32, first int32, n int) {
	for at := 0; at < n; at, first = at+4, first+4 {
		*(*[4]int32)(to[at:]) = [4]int32{first, first + 1, first + 2, first + 3}
	}
}

// keepIf narrows rows, in place, to those that pass a test.
func keepIf(rows []int32, passes func(row int32) bool) []int32 {
	kept := 0
	for _, row := range rows {
		rows[kept] = row
		kept += int(column.BoolWord(passes(row)))
	}
	return rows[:kept]
}

func countFrom(rows []int32, first int) { column.Ascending(rows, first, first+len(rows)) }
