package keys

import "github.com/quiver-duckdb/quiver/internal/base/column"

// Under the scheme hashed, tuples may share a code, and so a match is compared with the stored tuple.

func (t *Table) insertCompared(keys []column.Vector, from int, codes []uint64, slots, fresh []int32) (added int) {
	t.findCodes(codes, slots)
	t.confirm(keys, from, codes, slots)
	for i, code := range codes {
		if slots[i] != Absent {
			continue
		}
		e := t.seek(keys, from+i, code)
		if e.next == 0 {
			*e, fresh[added] = entry{code, int32(t.Len() + 1)}, int32(i)
			t.store(keys, from, fresh[added:added+1])
			added++
		}
		slots[i] = e.next - 1
	}
	return added
}

// confirm corrects the slots that were found by their codes alone. It compares a column at a time, and
// only if some row differs does it look at each on its own.
func (t *Table) confirm(keys []column.Vector, from int, codes []uint64, slots []int32) {
	if t.Len() == 0 {
		return
	}
	differences := int64(0)
	for col := range keys {
		v, own := keys[col].Slice(from, from+len(codes)), t.stored.Columns[col]
		for i, word := range v.Words {
			absent := slots[i] >> 31
			differences |= (word ^ own.Words[slots[i]&^absent]) &^ int64(absent)
		}
		for i := 0; len(v.Nulls)+len(own.Nulls) > 0 && i < len(codes); i++ {
			differences |= column.BoolWord(slots[i] != Absent && v.IsNull(i) != own.IsNull(int(slots[i])))
		}
	}
	for i := 0; differences != 0 && i < len(codes); i++ {
		slots[i] = t.seek(keys, from+i, codes[i]).next - 1
	}
}

// seek returns the entry of a row's tuple, or the empty one where it belongs.
func (t *Table) seek(keys []column.Vector, row int, code uint64) *entry {
	for at := t.home(code); ; at = (at + 1) & uint64(len(t.entries)-1) {
		if e := &t.entries[at]; e.next == 0 || e.code == code && t.holds(int(e.next-1), keys, row) {
			return e
		}
	}
}

func (t *Table) holds(slot int, keys []column.Vector, row int) bool {
	for col := range keys {
		if v, own := &keys[col], &t.stored.Columns[col]; v.Words[row] != own.Words[slot] || v.IsNull(row) != own.IsNull(slot) {
			return false
		}
	}
	return true
}
