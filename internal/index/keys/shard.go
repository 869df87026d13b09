package keys

import (
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

const (
	shardCount  = 16
	addressBits = 48
	addressMask = 1<<addressBits - 1
)

// A shard is an open-addressing table of a Dictionary. A cell is the top bits of a hash, its tag, above
// the word of a box. Cells are read without the lock.
type shard struct {
	cells atomic.Pointer[[]uint64]
	_     [120]byte // readers of cells must not share a cache line with writers of the rest
	// members has all that growing needs, so that it reads no box. Its capacity covers a full table.
	members []member
	lock    Lock
}

type member struct{ cell, home uint64 }

var noCells = make([]uint64, 1)

func (s *shard) table() []uint64 {
	if cells := s.cells.Load(); cells != nil {
		return *cells
	}
	return noCells
}

func (s *shard) isFull() bool { return len(s.members) == len(s.table())/2 }

func hasTag(cell, hash uint64) bool { return (cell^hash)>>addressBits == 0 }

// peek returns the first cell of a hash if that is empty or has its tag, and otherwise the second. It has no branch.
func (s *shard) peek(hash uint64) uint64 {
	cells, at := s.table(), hash/shardCount
	mask := uint64(len(cells) - 1)
	first, second := atomic.LoadUint64(&cells[at&mask]), atomic.LoadUint64(&cells[(at+1)&mask])
	passed := uint64(column.BoolWord(!hasTag(first, hash)) & column.BoolWord(first != 0))
	return first ^ (first^second)&-passed
}

// seek returns the word with the content of a box, or else 0 and the cell where that belongs.
func seek(cells []uint64, hash uint64, box int64) (*uint64, int64) {
	for at := hash / shardCount; ; at++ {
		cell := &cells[at&uint64(len(cells)-1)]
		held := atomic.LoadUint64(cell)
		word := int64(held & addressMask)
		if held == 0 || hasTag(held, hash) && sameContent(word, box) {
			return cell, word
		}
	}
}

func sameContent(a, b int64) bool {
	length, first, second := column.Head(a)
	otherLength, otherFirst, otherSecond := column.Head(b)
	return uint64(length^otherLength)|(first^otherFirst)|(second^otherSecond) == 0 &&
		(length <= column.HeadBytes || column.Text(a) == column.Text(b))
}

// grow returns the memory that the shard no longer uses.
func (s *shard) grow(arena *mem.Arena) (retired []uint64) {
	size := 2 * len(s.table())
	if size <= 1<<14 {
		size = max(2*size, 256)
	}
	s.members = mem.Resize(arena, s.members, size/2, dictionaryPurpose)[:len(s.members)]
	cells := mem.Make[uint64](arena, size, dictionaryPurpose)
	mask := uint64(size - 1)
	for _, m := range s.members {
		at := m.home / shardCount
		for cells[at&mask] != 0 {
			at++
		}
		cells[at&mask] = m.cell
	}
	if old := s.cells.Swap(&cells); old != nil {
		return *old
	}
	return nil
}
