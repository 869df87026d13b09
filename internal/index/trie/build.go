package trie

import (
	"slices"
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/intersect"
)

// NewSorted builds the trie of a relation. Without withRows it only counts the rows of a tuple.
func NewSorted(run *work.Run, columns []Column, withRows bool) *Sorted {
	depth, count := len(columns), len(columns[0].IDs)
	t := &Sorted{ids: make([][]int32, depth), starts: make([][]uint32, depth)}
	sorted, rows := sortTuples(run, columns, withRows)
	t.rows = rows

	// heads[level] are the tuples that start a new prefix, or nil if all do; so do all below the last.
	heads := make([][]int32, depth+1)
	for level := range depth {
		if level > 0 && allDistinct(run, sorted[:level+1]) {
			break
		}
		heads[level] = run.Select(count, Purpose, func(_, from int, out []int32) int {
			if level == 0 && count > 4*columns[0].Size {
				return runStarts(sorted[0], from, out)
			}
			return newPrefixes(sorted[:level+1], from, out)
		})
	}
	for level := range depth {
		t.ids[level] = sorted[level]
		if heads[level] != nil {
			t.ids[level] = work.Gather(run, sorted[level], heads[level], Purpose)
			t.starts[level] = ranks(run, heads[level], heads[level+1], count)
			mem.Free(run.Arena, sorted[level])
			mem.Free(run.Arena, heads[level])
		}
	}
	t.addressRoot(run, columns[0].Size)
	t.prefetches = depth > 1 && len(t.ids[1]) > run.Thresholds.Join.CachedIDs
	if depth > 1 && t.starts[depth-1] != nil {
		markRepeats(run, t.starts[depth-2], t.starts[depth-1])
	}
	return t
}

// allDistinct reports that no tuple equals the one before it. It reads little more than the last column.
func allDistinct(run *work.Run, columns [][]int32) bool {
	var repeated atomic.Bool
	last := columns[len(columns)-1]
	run.Ranges(len(last)-1, func(_, from, to int) {
		if repeated.Load() {
			return
		}
		before := last[from]
		for i, id := range last[from+1 : to+1] {
			if id == before && !slices.ContainsFunc(columns, func(ids []int32) bool { return ids[from+i] != ids[from+i+1] }) {
				repeated.Store(true)
				return
			}
			before = id
		}
	})
	return !repeated.Load()
}

// newPrefixes lists the tuples from from on that differ from the one before them.
func newPrefixes(columns [][]int32, from int, out []int32) (found int) {
	if from == 0 {
		out[0] = 0
		return 1 + newPrefixes(columns, 1, out[1:])
	}
	if len(out) == 0 {
		return 0
	}
	// The last two columns are compared as the tuples are listed, and any others beforehand.
	clear(out)
	last, second := columns[len(columns)-1][from-1:][:len(out)+1], columns[max(len(columns)-2, 0)][from-1:][:len(out)+1]
	for _, ids := range columns[:max(len(columns)-2, 0)] {
		for i := range out {
			out[i] |= ids[from+i] ^ ids[from+i-1]
		}
	}
	for i, difference := range out {
		out[found] = int32(from + i)
		found += int(uint32(-(difference | (last[i+1] ^ last[i]) | (second[i+1] ^ second[i]))) >> 31)
	}
	return found
}

// runStarts is newPrefixes for the first column, whose runs are long enough to skip through.
func runStarts(ids []int32, from int, out []int32) (found int) {
	at, end := from, from+len(out)
	for before := ids[max(from-1, 0)] - int32(1-min(from, 1)); at < end; found++ {
		for at+8 < end && ids[at+7] == before {
			at += 8
		}
		at += intersect.LowerBound(ids[at:min(at+8, end)], before+1)
		if at == end {
			break
		}
		out[found], before = int32(at), ids[at]
	}
	return found
}

// ranks returns where each head stands among the heads below, which hold it, and then their number.
func ranks(run *work.Run, heads, below []int32, tuples int) []uint32 {
	starts := mem.Raw[uint32](run.Arena, len(heads)+1, Purpose)
	starts[len(heads)] = uint32(tuples)
	if below != nil {
		starts[len(heads)] = uint32(len(below))
	}
	run.Ranges(len(heads), func(_, from, to int) {
		if below == nil {
			for i, head := range heads[from:to] {
				starts[from+i] = uint32(head)
			}
			return
		}
		at := intersect.LowerBound(below, heads[from])
		for i := from; i < to; i++ {
			starts[i] = uint32(at)
			if i+1 < to {
				// The next head is at most as many places on as it is tuples on, and usually just that.
				end := min(at+int(heads[i+1]-heads[i]), len(below)-1)
				if below[end] != heads[i+1] {
					end = at + intersect.LowerBound(below[at:end], heads[i+1])
				}
				at = end
			}
		}
	})
	return starts
}

// addressRoot spreads the starts of level 0 over all ids, so that an absent id has an empty child.
func (t *Sorted) addressRoot(run *work.Run, size int) {
	ids, packed := t.ids[0], t.starts[0]
	starts, next := mem.Make[uint32](run.Arena, size+1, Purpose), int32(0)
	for i, id := range ids {
		for ; next <= id; next++ {
			starts[next] = packed[i]
		}
	}
	for ; len(ids) > 0 && int(next) <= size; next++ {
		starts[next] = packed[len(ids)]
	}
	mem.Free(run.Arena, ids)
	mem.Free(run.Arena, packed)
	t.ids[0], t.starts[0] = nil, starts
}

func markRepeats(run *work.Run, nodeStarts, rowStarts []uint32) {
	for i := range len(nodeStarts) - 1 {
		if i%column.BatchRows == 0 {
			run.Check()
		}
		if start, end := nodeStarts[i], nodeStarts[i+1]; rowStarts[end]-rowStarts[start] != end-start {
			nodeStarts[i] |= repeatsBit
		}
	}
}
