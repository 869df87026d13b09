package keys

import (
	"hash/maphash"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

const (
	// group is how many lookups are under way at once.
	group             = 128
	mostReservedCodes = 256
	dictionaryPurpose = "the dictionary of keys"
)

var textSeed = maphash.MakeSeed()

// Dictionary keeps one lasting box for each distinct string of bytes, and numbers them from 1, with few
// gaps. It is safe for concurrent use: it finds what it has without a lock, and adds the rest of a batch
// under one lock for each shard. A run has at most one, since a box can carry only one code.
type Dictionary struct {
	arena    *mem.Arena
	hashMask uint64 // a test clears it, so that all strings collide
	shards   [shardCount]shard
	// base is nil, or the dictionary that this one extends.
	base *Dictionary

	mutex sync.Mutex
	// reserved is the greatest code that a session may give out.
	reserved int
	idle     []*session
	active   int
	// retired are outgrown tables, in which an active session may still be searching.
	retired [][]uint64
}

// session is what one goroutine needs to look words up and add them.
type session struct {
	*Dictionary
	heap *column.Heap
	// code is the last that the session gave out, and lastCode the last that it may.
	code, lastCode int

	hashes, cells [group]uint64
	rows          [group]int32
	addresses     [group]uintptr
	// absent has the words of the batch that the dictionary lacks, by shard.
	absent [shardCount][]absentWord
}

type absentWord struct {
	hash uint64
	row  int32
}

// NewDictionary returns an empty dictionary.
func NewDictionary(arena *mem.Arena) *Dictionary {
	return &Dictionary{arena: arena, hashMask: ^uint64(0)}
}

// Internable reports whether the values of a type are boxes that Intern can replace.
func Internable(t *column.Type) bool { return t.Boxed() && t.Exact() }

// Intern replaces boxes that are not nested by the dictionary's own, which have the same content,
// last for the run, and encode at once. It skips NULLs.
func (d *Dictionary) Intern(words []int64) { d.replace(words, true) }

func isForeign(word int64) bool { return word != 0 && !column.Interned(word) }

// replace is Intern. Unless it may add to the dictionary, it makes 0 of a box whose content is not there.
func (d *Dictionary) replace(words []int64, add bool) {
	first := slices.IndexFunc(words, isForeign)
	if first < 0 {
		return
	}
	for base := d.base; base != nil; base = base.base {
		base.replaceKnown(words[first:])
	}
	s := d.open()
	defer d.close(s)
	for batch := range slices.Chunk(words[first:], column.BatchRows) {
		absent := 0
		for from := 0; from < len(batch); from += group {
			absent += s.lookUp(batch, from, min(from+group, len(batch)))
		}
		if absent > 0 {
			s.settleAbsent(batch, add)
		}
	}
}

func (d *Dictionary) open() *session {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.active++
	if len(d.idle) == 0 {
		return &session{Dictionary: d, heap: column.NewLastingHeap(d.arena, dictionaryPurpose)}
	}
	s := d.idle[len(d.idle)-1]
	d.idle = d.idle[:len(d.idle)-1]
	return s
}

func (d *Dictionary) close(s *session) {
	for shard := range s.absent { // an error may have left some
		s.absent[shard] = s.absent[shard][:0]
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.idle, d.active = append(d.idle, s), d.active-1
	if d.active == 0 {
		for _, cells := range d.retired {
			mem.Free(d.arena, cells)
		}
		d.retired = nil
	}
}

// lookUp replaces a group of words, and returns how many it has listed as absent instead. A lookup
// misses the cache twice, at its cell and at that cell's box. Each kind is prefetched for the group.
func (s *session) lookUp(words []int64, from, to int) (absent int) {
	n := 0
	for i, word := range words[from:to] {
		if isForeign(word) {
			s.rows[n], s.hashes[n] = int32(from+i), s.hash(word)
			n++
		}
	}
	for i, hash := range s.hashes[:n] {
		cells := s.shards[hash%shardCount].table()
		s.addresses[i] = uintptr(unsafe.Pointer(&cells[hash/shardCount&uint64(len(cells)-1)]))
	}
	prefetchAddresses(s.addresses[:n], 2*unsafe.Sizeof(s.cells[0]))
	boxes := 0
	for i, hash := range s.hashes[:n] {
		cell := s.shards[hash%shardCount].peek(hash)
		s.cells[i], s.addresses[boxes] = cell, uintptr(cell&addressMask&^7)
		boxes += int(column.BoolWord(hasTag(cell, hash)))
	}
	if n > 0 {
		length, _, _ := column.Head(words[s.rows[0]])
		prefetchAddresses(s.addresses[:boxes], uintptr(8+min(max(length, column.HeadBytes), 56)))
	}
	for i, row := range s.rows[:n] {
		hash, cell := s.hashes[i], s.cells[i]
		found := int64(cell & addressMask)
		if cell != 0 && (!hasTag(cell, hash) || !sameContent(found, words[row])) {
			_, found = seek(s.shards[hash%shardCount].table(), hash, words[row])
		}
		if found != 0 {
			words[row] = found
			continue
		}
		s.absent[hash%shardCount] = append(s.absent[hash%shardCount], absentWord{hash, row})
		absent++
	}
	return absent
}

func (d *Dictionary) hash(word int64) uint64 {
	length, first, second := column.Head(word)
	if length > column.HeadBytes {
		return maphash.Bytes(textSeed, column.Bytes(word)) & d.hashMask
	}
	return fold(fold(first^secrets[0], secrets[1]+2*uint64(length))^second, secrets[3]) & d.hashMask
}

// settleAbsent adds the absent words to the dictionary, or else replaces them by 0.
func (s *session) settleAbsent(words []int64, add bool) {
	for shard, absent := range s.absent {
		if add && len(absent) > 0 {
			s.addAll(&s.shards[shard], absent, words)
		}
		for i := 0; !add && i < len(absent); i++ {
			words[absent[i].row] = 0
		}
		s.absent[shard] = absent[:0]
	}
}

func (s *session) addAll(to *shard, absent []absentWord, words []int64) {
	to.lock.Lock()
	defer to.lock.Unlock()
	for _, a := range absent {
		if to.isFull() {
			s.retire(to.grow(s.arena))
		}
		cell, word := seek(to.table(), a.hash, words[a.row])
		if word == 0 {
			word = column.Intern(s.heap.PutBytes(column.Bytes(words[a.row])), s.nextCode())
			to.members = append(to.members, member{cell: a.hash&^addressMask | uint64(word), home: a.hash})
			atomic.StoreUint64(cell, a.hash&^addressMask|uint64(word))
		}
		words[a.row] = word
	}
}

func (d *Dictionary) retire(cells []uint64) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.retired = append(d.retired, cells)
}

func (s *session) nextCode() uint32 {
	if s.code == s.lastCode {
		s.code, s.lastCode = s.reserveCodes()
	}
	s.code++
	return uint32(s.code)
}

// reserveCodes returns the codes after one up to another. They are few while the dictionary is small, so
// that its codes stay dense.
func (d *Dictionary) reserveCodes() (after, last int) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.reserved == column.MaxRows {
		fault.Raise(fault.OutOfRange, "more than %d distinct keys, which is quiver's limit", column.MaxRows)
	}
	after = d.reserved
	d.reserved += min(after/64+1, mostReservedCodes, column.MaxRows-after)
	return after, d.reserved
}
