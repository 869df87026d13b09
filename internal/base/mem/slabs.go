package mem

import (
	"cmp"
	"slices"
)

// A slab is a region from which small blocks are cut, as tightly as can be: the system clears each
// fresh page that is touched, and on small inputs that is much of a query's time.
type slab struct {
	region
	// gaps are the free extents, in order. No two touch.
	gaps []extent
}

type extent struct{ from, to int }

func newSlab(r region) *slab { return &slab{region: r, gaps: []extent{{0, len(r.bytes)}}} }

// fit returns the first gap that holds so many bytes, or -1.
func (s *slab) fit(bytes int) int {
	return slices.IndexFunc(s.gaps, func(gap extent) bool { return gap.to-gap.from >= bytes })
}

// after returns the first gap that starts at offset or later, and whether it starts just there.
func (s *slab) after(offset int) (gap int, touches bool) {
	return slices.BinarySearchFunc(s.gaps, offset, func(gap extent, offset int) int { return cmp.Compare(gap.from, offset) })
}

// take uses the start of a gap, and returns how many of those bytes may not be zero.
func (s *slab) take(gap, bytes int) (dirty int) {
	from := s.gaps[gap].from
	s.gaps[gap].from += bytes
	if s.gaps[gap].from == s.gaps[gap].to {
		s.gaps = slices.Delete(s.gaps, gap, gap+1)
	}
	dirty = min(bytes, s.dirty-from)
	s.dirty = max(s.dirty, from+bytes)
	return dirty
}

func (s *slab) give(freed extent) {
	first, _ := s.after(freed.from)
	end := first
	if end < len(s.gaps) && s.gaps[end].from == freed.to {
		freed.to, end = s.gaps[end].to, end+1
	}
	if first > 0 && s.gaps[first-1].to == freed.from {
		first--
		freed.from = s.gaps[first].from
	}
	s.gaps = slices.Replace(s.gaps, first, end, freed)
}
