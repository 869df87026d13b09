package walk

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

// hubBitsPerID keeps a bitset from being much larger than its node.
const hubBitsPerID = 1024

var noHubs = hubs{least: column.MaxRows}

func newHubs(run *work.Run, x *index) hubs {
	limits, size, degrees := &run.Thresholds.Join, x.columns[1].Size, x.degrees.Of
	h := hubs{words: intersect.Words(size), least: max(limits.HubIDs, size/hubBitsPerID)}
	var counts [33]int // of the ids, by the length of their degree in bits
	for _, degree := range degrees {
		counts[bits.Len32(uint32(degree))]++
	}
	count, length := 0, len(counts)-1
	for ; 1<<length/2 >= h.least && (count+counts[length])*h.words <= limits.HubWords; length-- {
		count += counts[length]
	}
	if count == 0 {
		return noHubs
	}
	h.least, h.numbers = 1<<length, mem.Make[int32](run.Arena, len(degrees), trie.Purpose)
	h.bits = mem.Make[uint32](run.Arena, count*h.words, trie.Purpose)
	ids := mem.Raw[int32](run.Arena, count, trie.Purpose)[:0]
	defer mem.Free(run.Arena, ids)
	for id, degree := range degrees {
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
