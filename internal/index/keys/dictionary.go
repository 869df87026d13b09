package keys

import (
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

const (
	shardCount        = 16
	addressBits       = 48
	addressMask       = 1<<addressBits - 1
	dictionaryPurpose = "the dictionary of keys"
)

// Dictionary keeps one lasting box for each distinct string of bytes, and numbers them from 1. It
// is safe for concurrent use, and finds what it has without a lock. A run has at most one, since a
// box can carry only one code.
type Dictionary struct {
	arena    *mem.Arena
	hashMask uint64 // a test clears it, so that all strings collide
	count    atomic.Uint32
	shards   [shardCount]shard
}

// A shard is an open-addressing table. A cell is 16 bits of the hash above the word of a box.
type shard struct {
	cells atomic.Pointer[[]atomic.Uint64]
	_     [120]byte // readers of cells must not share a cache line with writers of the rest
	mutex sync.Mutex
	count int
	heap  *column.Heap
	_     [104]byte
}

// NewDictionary returns an empty dictionary.
func NewDictionary(arena *mem.Arena) *Dictionary {
	return &Dictionary{arena: arena, hashMask: ^uint64(0)}
}

// Len returns the greatest code.
func (d *Dictionary) Len() int { return int(d.count.Load()) }

// Internable reports whether the values of a type are boxes that Intern can replace.
func Internable(t *column.Type) bool { return t.Boxed() && t.Exact() }

// Intern replaces boxes that are not nested by the dictionary's own, which have the same content,
// last for the run, and encode at once. It skips NULLs.
func (d *Dictionary) Intern(words []int64) { d.replace(words, true) }

// group is how many lookups are under way at once.
const group = 64

// replace is Intern. Unless it may add to the dictionary, it makes 0 of a box whose content is not there.
func (d *Dictionary) replace(words []int64, add bool) {
	for ; len(words) > 0; words = words[min(group, len(words)):] {
		d.replaceGroup(words[:min(group, len(words))], add)
	}
}

// A lookup misses the cache twice, at the cell and at its box. Each loop overlaps one kind.
func (d *Dictionary) replaceGroup(words []int64, add bool) {
	var hashes, guesses [group]uint64
	var rows [group]uint8
	n := 0
	for i, word := range words {
		if word != 0 && !column.Interned(word) {
			rows[n], hashes[n] = uint8(i), d.hash(word)
			n++
		}
	}
	for i, hash := range hashes[:n] {
		if held := d.shards[hash%shardCount].cells.Load(); held != nil {
			cells, at := *held, hash/shardCount
			guess, next := cells[at&uint64(len(cells)-1)].Load(), cells[(at+1)&uint64(len(cells)-1)].Load()
			guesses[i] = guess ^ (guess^next)&-uint64(column.BoolWord((guess^hash)>>addressBits != 0))
		}
	}
	for i, row := range rows[:n] {
		found := int64(guesses[i] & addressMask)
		if found == 0 || !sameContent(found, words[row]) {
			found = d.find(hashes[i], words[row], add)
		}
		words[row] = found
	}
}

func (d *Dictionary) hash(word int64) uint64 {
	length, first, second := column.Head(word)
	if length > column.HeadBytes {
		return xxh3.HashSeed(column.Bytes(word), secrets[0]) & d.hashMask
	}
	return fold(fold(first^secrets[0], secrets[1]+2*uint64(length))^second, secrets[3]) & d.hashMask
}

func sameContent(a, b int64) bool {
	length, first, second := column.Head(a)
	otherLength, otherFirst, otherSecond := column.Head(b)
	return uint64(length^otherLength)|(first^otherFirst)|(second^otherSecond) == 0 &&
		(length <= column.HeadBytes || column.Text(a) == column.Text(b))
}

func (d *Dictionary) find(hash uint64, box int64, add bool) int64 {
	s := &d.shards[hash%shardCount]
	if cells := s.cells.Load(); cells != nil {
		if _, word := seekContent(*cells, hash, box); word != 0 {
			return word
		}
	}
	if !add {
		return 0
	}
	return d.add(s, hash, box)
}

func seekContent(cells []atomic.Uint64, hash uint64, box int64) (*atomic.Uint64, int64) {
	for at := hash / shardCount; ; at++ {
		cell := &cells[at&uint64(len(cells)-1)]
		held := cell.Load()
		word := int64(held & addressMask)
		if held == 0 || (held^hash)>>addressBits == 0 && sameContent(word, box) {
			return cell, word
		}
	}
}

func (d *Dictionary) add(s *shard, hash uint64, box int64) int64 {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if cells := s.cells.Load(); cells == nil || 2*s.count >= len(*cells) {
		d.grow(s)
	}
	cell, word := seekContent(*s.cells.Load(), hash, box)
	if word != 0 {
		return word
	}
	code := d.count.Add(1)
	if code > column.MaxRows {
		fault.Raise(fault.OutOfRange, "more than %d distinct keys, which is quiver's limit", column.MaxRows)
	}
	word = column.Intern(s.heap.PutBytes(column.Bytes(box)), code)
	s.count++
	cell.Store(hash&^addressMask | uint64(word))
	return word
}

// grow leaves the old cells to the arena, since readers may still be in them.
func (d *Dictionary) grow(s *shard) {
	var old []atomic.Uint64
	if cells := s.cells.Load(); cells != nil {
		old = *cells
	} else {
		s.heap = column.NewLastingHeap(d.arena, dictionaryPurpose)
	}
	factor := 2
	if len(old) < 1<<14 {
		factor = 4
	}
	cells := mem.Make[atomic.Uint64](d.arena, max(factor*len(old), 256), dictionaryPurpose)
	for i := range old {
		if held := old[i].Load(); held != 0 {
			word := int64(held & addressMask)
			cell, _ := seekContent(cells, d.hash(word), word)
			cell.Store(held)
		}
	}
	s.cells.Store(&cells)
}
