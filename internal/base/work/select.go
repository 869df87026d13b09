package work

import "github.com/quiver-duckdb/quiver/internal/base/mem"

// Select returns the ascending rows below n that pick chooses. Pick is called for ranges of rows in
// parallel; it writes its choice to buffer, which is as long as the range, and returns how many.
func (r *Run) Select(n int, purpose string, pick func(worker, from int, buffer []int32) int) []int32 {
	morselRows := r.MorselRows()
	rows, counts := mem.Raw[int32](r.Arena, n, purpose), make([]int, n/morselRows+1)
	r.Ranges(n, func(worker, from, to int) { counts[from/morselRows] = pick(worker, from, rows[from:to]) })
	end := 0
	for morsel, count := range counts {
		if from := morsel * morselRows; from != end && count > 0 {
			r.Check()
			copy(rows[end:], rows[from:from+count])
		}
		end += count
	}
	return rows[:end]
}

// Gather returns the given rows of values, in memory of the run.
func Gather[T bool | int32 | int64](r *Run, values []T, rows []int32, purpose string) []T {
	gathered := mem.Raw[T](r.Arena, len(rows), purpose)
	r.Ranges(len(rows), func(_, from, to int) {
		part := gathered[from:to]
		for i, row := range rows[from:to] {
			part[i] = values[row]
		}
	})
	return gathered
}
