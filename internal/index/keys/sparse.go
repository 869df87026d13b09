package keys

import (
	"math/bits"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// sparseGroups finds the groups of a large index whose codes are too sparse for an array. The rows are
// first cut into partitions by hash, so that each is numbered and sorted in the cache, by any thread.
type sparseGroups struct {
	hasher     Hasher
	partitions [1 << partitionBits]sparsePartition
}

// sparsePartition is a hash table of the groups from first on.
type sparsePartition struct {
	entries []entry
	shift   uint8
	first   int32
}

func partitionOf(code uint64) uint64 { return code * routingFactor >> (64 - partitionBits) }

// sortSparse builds the index of keys whose packing has codes.
func (x *Index) sortSparse(run *work.Run, keys []column.Vector, rows int, purpose string, payload []Payload) {
	codes, bounds := x.partitionRows(run, keys, rows, purpose, payload)
	defer mem.Free(run.Arena, codes)
	defer mem.Free(run.Arena, bounds)
	x.sparse = &sparseGroups{hasher: NewHasher(run, rows)}
	var ends [1 << partitionBits][]int32
	tables := make([]*Table, run.Threads)
	run.Each(len(ends), func(worker, p int) {
		if tables[worker] == nil {
			tables[worker] = NewTable(run, 1, purpose)
		}
		table, own := tables[worker], codes[bounds[p]:bounds[p+1]]
		groups := mem.Raw[int32](run.Arena, len(own), purpose)
		defer mem.Free(run.Arena, groups)
		table.Reset()
		table.Insert([]column.Vector{{Words: own}}, groups)
		ends[p] = mem.Make[int32](run.Arena, table.Len(), purpose)
		sortPartition(run.Arena, int(bounds[p]), groups, ends[p], payload)
		x.sparse.fill(run.Arena, p, table.Keys()[0].Words, purpose)
	})
	for _, table := range tables {
		if table != nil {
			table.Free()
		}
	}
	for p := range ends {
		x.sparse.partitions[p].first = int32(x.Distinct)
		x.Distinct += len(ends[p])
	}
	x.Starts = mem.Make[int32](run.Arena, x.Distinct+1, purpose)
	for p := range ends {
		copy(x.Starts[1+x.sparse.partitions[p].first:], ends[p])
		mem.Free(run.Arena, ends[p])
	}
}

// partitionRows sorts the payload by partition. It returns the codes in that order, and where each partition starts.
func (x *Index) partitionRows(run *work.Run, keys []column.Vector, rows int, purpose string, payload []Payload) (codes []int64, bounds []int32) {
	partitions := mem.Raw[uint16](run.Arena, rows, purpose)
	defer mem.Free(run.Arena, partitions)
	run.Ranges(rows, func(_, from, to int) {
		var buffer [stride]uint64
		for ; from < to; from += stride {
			part := buffer[:min(stride, to-from)]
			x.packing.pack(keys, from, part)
			for i, code := range part {
				partitions[from+i] = uint16(partitionOf(code))
			}
		}
	})
	codes = mem.Raw[int64](run.Arena, rows, purpose)
	withCodes := append([]Payload{packedPayload{placed[int64](codes), &x.packing, keys}}, payload...)
	bounds, _ = (&counting[uint16]{run, purpose, partitions, 0, 1 << partitionBits, withCodes}).scatter(0, nil)
	return codes, bounds
}

// packedPayload is the codes of keys as a payload.
type packedPayload struct {
	placed[int64]
	packing *packing
	keys    []column.Vector
}

func (p packedPayload) place(from int, positions []int32) {
	var codes [stride]uint64
	p.packing.pack(p.keys, from, codes[:len(positions)])
	p.prefetch(positions)
	for i, position := range positions {
		p.placed[position] = int64(codes[i])
	}
}

// fill makes the table of a partition, given the code of each of its groups.
func (s *sparseGroups) fill(arena *mem.Arena, p int, codes []int64, purpose string) {
	width := bits.Len(uint(len(codes) + len(codes)/2 + 1))
	part := sparsePartition{entries: mem.Make[entry](arena, 1<<width, purpose), shift: uint8(64 - width)}
	for group, code := range codes {
		*s.seek(&part, uint64(code)) = entry{uint64(code), int32(group) + 1}
	}
	s.partitions[p] = part
}

// seek returns the entry of a code, or the empty one where it belongs.
func (s *sparseGroups) seek(part *sparsePartition, code uint64) *entry {
	entries, at := part.entries, s.hasher.Hash(code)>>(part.shift&63)
	for min(entries[at].code^code, uint64(entries[at].next)) != 0 {
		at = (at + 1) & uint64(len(entries)-1)
	}
	return &entries[at]
}

func (s *sparseGroups) find(codes []uint64, groups []int32, scratch *Scratch) {
	fetched := uint64(0)
	for _, code := range codes {
		part := &s.partitions[partitionOf(code)]
		fetched += part.entries[s.hasher.Hash(code)>>(part.shift&63)].code
	}
	scratch.fetched = fetched
	for i, code := range codes {
		part := &s.partitions[partitionOf(code)]
		group := s.seek(part, code).next - 1
		groups[i] = (part.first + group) | group>>31 // Absent if the entry is empty
	}
}

func (s *sparseGroups) free(arena *mem.Arena) {
	for _, part := range s.partitions {
		mem.Free(arena, part.entries)
	}
}
