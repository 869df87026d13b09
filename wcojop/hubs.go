package wcojop

import (
	"math/bits"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/intersect"
	"github.com/quiver-duckdb/quiver/internal/index/trie"
)

// hubs are bitsets of the largest nodes below the root of an index. In a skewed graph those are
// also the most visited, and a smaller set can then be scanned in their place.
type hubs struct {
	// numbers leads from a root id to its bitset, from 1. No node below least ids has one.
	numbers []int32
	least   int
	words   int
	bits    intersect.Bitset
}

const (
	// A bitset must not be much larger than its node, nor all of them than the last cache.
	hubBitsPerID = 1024
	leastHubIDs  = 32
	mostHubWords = 2 << 20
)

var noHubs = hubs{least: column.MaxRows}

func newHubs(run *work.Run, x *index) hubs {
	h := hubs{words: intersect.Words(x.columns[1].Size), least: max(leastHubIDs, x.columns[1].Size/hubBitsPerID)}
	var counts [33]int // of the ids, by the length of their degree in bits
	for _, degree := range x.degrees.of {
		counts[bits.Len32(uint32(degree))]++
	}
	count, length := 0, len(counts)-1
	for ; 1<<(length-1) >= h.least && (count+counts[length])*h.words <= mostHubWords; length-- {
		count += counts[length]
	}
	if count == 0 {
		return noHubs
	}
	h.least, h.numbers = 1<<length, mem.Make[int32](run.Arena, len(x.degrees.of), trie.Purpose)
	h.bits = mem.Make[uint32](run.Arena, count*h.words, trie.Purpose)
	var ids []int32
	for id, degree := range x.degrees.of {
		if int(degree) >= h.least {
			ids = append(ids, int32(id))
			h.numbers[id] = int32(len(ids))
		}
	}
	run.Each(len(ids), func(_, i int) { h.of(ids[i]).Add(x.Child(0, ids[i]).IDs...) })
	return h
}

func (h *hubs) of(id int32) intersect.Bitset { return h.bits[int(h.numbers[id]-1)*h.words:][:h.words] }

// beat reports whether it is better to scan so many ids against a node's bitset, which is likely
// not in the nearest cache, than to scan the node.
func (h *hubs) beat(nodeIDs, otherIDs int) bool { return nodeIDs >= h.least && nodeIDs > 2*otherIDs }
