package nested

import (
	"encoding/binary"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

// containsEach is list_contains as a guard against cycles needs it: no argument is NULL, the items are
// plain words or strings, and most values are absent. A join repeats each path for all the edges that
// leave it, so one reading of the path into a Bloom filter serves a run of rows.
func containsEach(c *kernel.Call, t *column.Type) {
	out, lists, values := c.Operands()
	limits, plain := c.Limits(), kernel.Plain(t)
	for from, to := 0, 0; from < len(lists); from = to {
		list := lists[from]
		for to < len(lists) && lists[to] == list {
			to++
		}
		items, complete := column.ItemWords(list), !column.HasNullFlags(list)
		short := len(items) < limits.SummarizedItems
		byWord := plain || short && complete && allInterned(items, values[from:to])
		switch {
		case complete && short && byWord:
			scanWords(out[from:to], items, values[from:to])
		case complete && to-from >= limits.SummarizedRows:
			filter := bloomOf(items, plain)
			for i := from; i < to; i++ {
				c.Run.Check()
				out[i] = column.BoolWord(filter.mayHave(fingerprint(values[i], plain)) && indexOf(c, t, list, values[i]) >= 0)
			}
		default:
			for i := from; i < to; i++ {
				c.Run.Check()
				out[i] = column.BoolWord(indexOf(c, t, list, values[i]) >= 0)
			}
		}
	}
}

func allInterned(items, values []int64) bool {
	common := values[0]
	for _, item := range items {
		common &= item
	}
	for _, value := range values {
		common &= value
	}
	return column.Interned(common)
}

// scanWords has no branch on the words.
func scanWords(out, items, values []int64) {
	for i, value := range values[:len(out)] {
		var found int64
		for _, item := range items {
			found |= column.BoolWord(item == value)
		}
		out[i] = found
	}
}

// bloom has a bit for each fingerprint.
type bloom [1 << fingerprintBits / 64]uint64

const fingerprintBits = 10

func bloomOf(items []int64, plain bool) (filter bloom) {
	for _, item := range items {
		bit := fingerprint(item, plain)
		filter[bit/64] |= 1 << (bit % 64)
	}
	return filter
}

func (b *bloom) mayHave(bit uint64) bool { return b[bit/64]>>(bit%64)&1 != 0 }

// fingerprint hashes a plain word, or both ends of a string.
func fingerprint(word int64, plain bool) uint64 {
	const golden = 0x9e3779b97f4a7c15
	key := uint64(word)
	if !plain {
		length, first, last := column.Head(word)
		if length > column.HeadBytes {
			last = binary.NativeEndian.Uint64(column.Bytes(word)[length-8:])
		}
		key = first ^ first>>32 + (last^last>>32)*golden
	}
	return key * golden >> (64 - fingerprintBits)
}
