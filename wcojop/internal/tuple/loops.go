package tuple

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// Scratch returns one number for each tuple of a full batch.
func Scratch[T int32 | int64](arena *mem.Arena) []T {
	return mem.Make[T](arena, column.BatchRows, purpose)
}

// Fill sets all values.
func Fill[T int32 | int64](values []T, value T) {
	for i := range values {
		values[i] = value
	}
}

// CountFrom sets rows to the numbers from first on.
func CountFrom(rows []int32, first int) { column.Ascending(rows, first, first+len(rows)) }

// KeepPositive narrows ids, in place, to those whose value is not 0.
func KeepPositive[T int32 | int64](ids []int32, values []T) []int32 {
	kept := 0
	for _, id := range ids {
		ids[kept] = id
		kept += int(min(values[id], 1))
	}
	return ids[:kept]
}

// KeepIf narrows rows, in place, to those that pass a test.
func KeepIf(rows []int32, passes func(row int32) bool) []int32 {
	kept := 0
	for _, row := range rows {
		rows[kept] = row
		kept += int(column.BoolWord(passes(row)))
	}
	return rows[:kept]
}

// Test is a comparison of two ids, as the set of the outcomes that pass it.
type Test uint8

// The outcomes.
const (
	Less Test = 1 << iota
	Equal
	Greater
)

// Passes returns 1 or 0, without a branch.
func (t Test) Passes(left, right int32) int {
	difference := left - right
	sign := difference>>31 - (-difference)>>31
	return int(uint(t) >> uint(1+sign) & 1)
}

// repeatBlock is how far Repeat may write past what it is asked to.
const repeatBlock = 16

// Repeat writes n copies of value to a lane, in whole blocks: most runs are short, and the end of an
// exact loop would be mispredicted.
func Repeat(to []int32, value int32, n int) {
	v := value
	block := [repeatBlock]int32{v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v}
	for at := 0; at < n; at += repeatBlock {
		*(*[repeatBlock]int32)(to[at:]) = block
	}
}

// Ascend is Repeat for the numbers from first on.
func Ascend(to []int32, first int32, n int) {
	for at := 0; at < n; at, first = at+4, first+4 {
		*(*[4]int32)(to[at:]) = [4]int32{first, first + 1, first + 2, first + 3}
	}
}

// InBatches calls f with the numbers from up to to, a batch at a time.
func InBatches(run *work.Run, from, to int, f func(numbers []int32)) {
	numbers := mem.Raw[int32](run.Arena, min(to-from, column.BatchRows), purpose)
	defer mem.Free(run.Arena, numbers)
	for ; from < to; from += column.BatchRows {
		run.Check()
		f(column.Ascending(numbers, from, min(from+column.BatchRows, to)))
	}
}
