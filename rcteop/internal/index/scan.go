package index

import (
	"maps"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

const (
	// foundRowCost is what each row that a scan finds costs, in rows read.
	foundRowCost = 32
	// A scan counts as at least this share of the rows. Where it skips most, the index is cheap to build too.
	leastScanShare = 4
)

// scanner finds the rows of a column that may hold one of a few words.
type scanner struct {
	// zones has the extent of each block of rows. They spare most of a scan if the column is clustered.
	zones []keys.Extent
	// cost is that of all scans, and lastRead the rows that the last has read.
	cost, lastRead int
}

// scan returns an index of just the rows whose first key may be one of the wanted words.
func (x *Grouped) scan(wanted []int64) *sorted {
	run, source := x.exec.Run, x.source.Rows()
	rows := x.scanner.find(run, source.Columns[x.keys[0].Position], wanted)
	defer mem.Free(run.Arena, rows)
	read := maps.Clone(x.payloads)
	for _, key := range x.keys {
		read[key.Position] = key.Type
	}
	found := &column.Batch{Columns: make([]column.Vector, len(source.Columns)), Rows: len(rows)}
	for position := range read {
		v := pipeline.Permute(run, column.Vector{}, source.Columns[position], rows)
		defer mem.Free(run.Arena, v.Words)
		defer mem.Free(run.Arena, v.Nulls)
		found.Columns[position] = v
	}
	return newSorted(run, x.exec.Dictionary, found, x.keys, x.payloads)
}

// find returns ascending rows, among which are all that have a wanted word.
func (s *scanner) find(run *work.Run, v column.Vector, wanted []int64) []int32 {
	words := v.Words
	zoneRows := run.Thresholds.Recursion.ZoneRows
	zone := func(number int) column.Vector { return v.Slice(number*zoneRows, min((number+1)*zoneRows, len(words))) }
	zonesPerTask := run.MorselRows()/zoneRows + 1
	isFirst := s.zones == nil
	if isFirst {
		s.zones = mem.Raw[keys.Extent](run.Arena, (len(words)+zoneRows-1)/zoneRows, purpose)
	}
	filter := newWordFilter(wanted)
	tasks := make([]scanTask, (len(s.zones)+zonesPerTask-1)/zonesPerTask)
	run.EachIf(isFirst || s.lastRead > run.MorselRows()*leastScanShare, len(tasks), func(_, task int) {
		for number := task * zonesPerTask; number < min((task+1)*zonesPerTask, len(s.zones)); number++ {
			if isFirst {
				s.zones[number] = keys.NoExtent
				s.zones[number].Cover(zone(number))
			}
			if filter.meets(s.zones[number]) {
				tasks[task].search(run.Arena, filter, zone(number).Words, number*zoneRows)
			}
		}
	})
	var rows []int32
	read := 0
	for _, task := range tasks {
		rows = mem.Append(run.Arena, rows, purpose, task.rows...)
		mem.Free(run.Arena, task.rows)
		read += task.read
	}
	s.cost += max(read, len(words)/leastScanShare+1) + foundRowCost*len(rows)
	s.lastRead = read
	return rows
}

// extents returns that of the column, if it has been scanned.
func (s *scanner) extents() []keys.Extent {
	if s.zones == nil {
		return nil
	}
	all := keys.NoExtent
	for _, zone := range s.zones {
		all = all.Union(zone)
	}
	return []keys.Extent{all}
}

func (s *scanner) free(run *work.Run) {
	mem.Free(run.Arena, s.zones)
	s.zones = nil
}

// scanTask is the result of scanning some zones.
type scanTask struct {
	rows []int32
	read int
}

func (t *scanTask) search(arena *mem.Arena, filter *wordFilter, words []int64, first int) {
	t.read += len(words)
	for at := filter.next(words, 0); at < len(words); at = filter.next(words, at+1) {
		t.rows = mem.Append(arena, t.rows, purpose, int32(first+at))
	}
}

const filterBits = 14

// wordFilter is a set of words that has a few false members.
type wordFilter struct {
	sorted []int64
	marks  [1 << filterBits]bool
}

func newWordFilter(words []int64) *wordFilter {
	f := &wordFilter{sorted: slices.Sorted(slices.Values(words))}
	for _, word := range words {
		f.marks[markOf(word)] = true
	}
	return f
}

func markOf(word int64) uint64 { return uint64(word) * 0x9E3779B97F4A7C15 >> (64 - filterBits) }

func (f *wordFilter) meets(e keys.Extent) bool {
	at, _ := slices.BinarySearch(f.sorted, e.Low)
	return at < len(f.sorted) && f.sorted[at] <= e.High || e.HasNull && f.marks[markOf(0)]
}

// next returns the first member among words from a place on, or their number.
func (f *wordFilter) next(words []int64, from int) int {
	for i, word := range words[from:] {
		if f.marks[markOf(word)] {
			return from + i
		}
	}
	return len(words)
}
