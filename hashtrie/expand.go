package hashtrie

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/trie"
)

// expandOnce builds the node below a position, unless another goroutine is first. Storing the new
// ref publishes all that was written before.
func (t *Trie) expandOnce(depth int, position int32) ref {
	lock := &t.locks[int(position)%len(t.locks)]
	lock.Lock()
	defer lock.Unlock()
	r := t.refAt(depth, position)
	if r.expanded() {
		return r
	}
	start, rows := r.start(), t.length(depth, r)
	distinct := t.expand(depth+1, start, rows)
	r = t.chainRef(chain{depth, start, true}, distinct)
	if distinct < rows && depth+2 == len(t.levels) {
		r |= repeatsFlag
	}
	t.levels[depth].refs[position].Store(uint64(r))
	return r
}

// expand lists the distinct ids of some rows on a level, and returns their number.
func (t *Trie) expand(depth int, start, length int32) int32 {
	l := &t.levels[depth]
	rows, ids, buckets := t.rows[start:][:length], l.ids[start:][:length], l.buckets[2*int(start):][:2*int(length)]
	var unkept [2 * mostScannedIDs]int32
	if int(length) <= t.scannedIDs {
		buckets = unkept[:]
	}
	if depth > 1 {
		for i, row := range rows {
			ids[i] = l.column[row] // apart from the hashing, so that the cache misses overlap
		}
	}
	distinct := t.fill(buckets, ids)
	if distinct < length {
		ids = ids[:distinct]
		t.group(depth, start, rows, ids, buckets)
		buckets = buckets[:2*len(ids)]
		clear(buckets)
		t.fill(buckets, ids)
	}
	return distinct
}

// fill enters ids into empty buckets, moves the distinct ones to the front, and returns their number.
func (t *Trie) fill(buckets, ids []int32) (distinct int32) {
	for i, id := range ids {
		if i%column.BatchRows == column.BatchRows-1 {
			t.run.Check()
		}
		if bucket := t.bucket(buckets, ids, id); *bucket == 0 {
			ids[distinct] = id
			distinct++
			*bucket = distinct
		}
	}
	return distinct
}

// group makes the rows of each id adjacent, and gives each id the ref of its chain.
func (t *Trie) group(depth int, start int32, rows, ids, buckets []int32) {
	var small [512]int32
	scratch := small[:]
	if need := 2*len(rows) + len(ids); need > len(small) {
		large := mem.Make[int32](t.run.Arena, need, trie.Purpose)
		defer mem.Free(t.run.Arena, large)
		scratch = large
	}
	l := &t.levels[depth]
	before, indexes, next := scratch[:len(rows)], scratch[len(rows):][:len(rows)], scratch[2*len(rows):][:len(ids)]
	copy(before, rows)
	for i, row := range rows {
		indexes[i] = *t.bucket(buckets, ids, l.column[row]) - 1
		next[indexes[i]]++
	}
	offset := int32(0)
	for index, length := range next {
		l.refs[int(start)+index].Store(uint64(t.chainRef(chain{depth, start + offset, false}, length)))
		next[index], offset = offset, offset+length
	}
	for i, index := range indexes {
		rows[next[index]] = before[i]
		next[index]++
	}
}
