package keys

import (
	"bytes"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/fault"
	"github.com/quiver-duckdb/quiver/internal/mem"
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
	hashMask uint64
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
	d := &Dictionary{arena: arena}
	if Multiplier() != 0 {
		d.hashMask = ^uint64(0)
	}
	return d
}

// Len returns the greatest code.
func (d *Dictionary) Len() int { return int(d.count.Load()) }

// Intern replaces boxes that are not nested by the dictionary's own, which have the same content,
// last for the run, and encode at once. It skips NULLs.
func (d *Dictionary) Intern(words []int64) {
	const group = 64
	var hashes, held [group]uint64
	for ; len(words) > 0; words = words[min(group, len(words)):] {
		part := words[:min(group, len(words))]
		// A lookup misses the cache twice, at the cell and at its box. Each loop overlaps one kind.
		for i, word := range part {
			if word != 0 && column.Code(word) == 0 {
				hashes[i] = d.hash(column.Bytes(word))
			}
		}
		clear(held[:len(part)])
		for i, hash := range hashes[:len(part)] {
			if cells := d.shards[hash%shardCount].cells.Load(); cells != nil {
				held[i] = (*cells)[hash/shardCount&uint64(len(*cells)-1)].Load()
			}
		}
		for i, cell := range held[:len(part)] {
			if cell != 0 {
				held[i] = uint64(column.Code(int64(cell & addressMask)))
			}
		}
		for i, word := range part {
			if word != 0 && column.Code(word) == 0 {
				words[i] = d.find(hashes[i], column.Bytes(word), true)
			}
		}
	}
}

func (d *Dictionary) hash(content []byte) uint64 { return xxh3.Hash(content) & d.hashMask }

// box returns the dictionary's box with this content, or 0 if there is none and it must not add one.
func (d *Dictionary) box(content []byte, add bool) int64 {
	return d.find(d.hash(content), content, add)
}

func (d *Dictionary) find(hash uint64, content []byte, add bool) int64 {
	s := &d.shards[hash%shardCount]
	if cells := s.cells.Load(); cells != nil {
		if _, word := seekContent(*cells, hash, content); word != 0 {
			return word
		}
	}
	if !add {
		return 0
	}
	return d.add(s, hash, content)
}

func seekContent(cells []atomic.Uint64, hash uint64, content []byte) (*atomic.Uint64, int64) {
	for at := hash / shardCount; ; at++ {
		cell := &cells[at&uint64(len(cells)-1)]
		held := cell.Load()
		word := int64(held & addressMask)
		if held == 0 || (held^hash)>>addressBits == 0 && bytes.Equal(column.Bytes(word), content) {
			return cell, word
		}
	}
}

func (d *Dictionary) add(s *shard, hash uint64, content []byte) int64 {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if cells := s.cells.Load(); cells == nil || 2*s.count >= len(*cells) {
		d.grow(s)
	}
	cell, word := seekContent(*s.cells.Load(), hash, content)
	if word != 0 {
		return word
	}
	word = s.heap.PutBytes(content)
	code := d.count.Add(1)
	if code > column.MaxRows {
		fault.Raise(fault.OutOfRange, "more than %d distinct keys, which is quiver's limit", column.MaxRows)
	}
	column.SetCode(word, code)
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
			content := column.Bytes(int64(held & addressMask))
			cell, _ := seekContent(cells, d.hash(content), content)
			cell.Store(held)
		}
	}
	s.cells.Store(&cells)
}
