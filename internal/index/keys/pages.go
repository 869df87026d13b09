package keys

import "github.com/quiver-duckdb/quiver/internal/base/mem"

const (
	pageBits = 8
	// Once there are some thousand keys, the directory may have this many entries, or this many for each.
	freePages   = 1 << 18
	pagesPerKey = 4
)

// tryPages gives the table an array with only the pages that its tuples fall in, if these are few.
// They are when keys come in clusters, as the pairs of a search from several sources do.
func (t *Table) tryPages() bool {
	pages := t.packing.size>>pageBits + 1
	if t.packing.size == 0 || pages > uint64(max(min(64*(t.Len()+512), freePages), pagesPerKey*t.Len())) {
		return false
	}
	t.scheme, t.pages = paged, mem.Make[int32](t.run.Arena, int(pages), t.purpose)
	t.cells = mem.Make[int32](t.run.Arena, 1<<pageBits, t.purpose) // the page of all absent codes stays empty
	var scratch Scratch
	for first := 0; first < t.Len(); first += stride {
		codes := scratch.codeBuffer(t.Len() - first)
		if !t.code(t.Keys(), first, codes, true) {
			t.freeIndex()
			return false
		}
	}
	return true
}

// pagedCells is the size of an array that would be no great waste beside the present pages.
func (t *Table) pagedCells() int {
	if t.scheme != paged {
		return 0
	}
	return 2 * len(t.cells)
}

// locate replaces codes by the numbers of their cells. Asked to add pages, it fails if that takes too many.
func (t *Table) locate(codes []uint64, add bool) bool {
	pages := t.pages
	for i, code := range codes {
		page := code >> pageBits
		if page >= uint64(len(pages)) {
			codes[i] = 0
			continue
		}
		if pages[page] == 0 && add {
			if len(t.cells) > max(t.limits.ArrayCells, t.limits.ArrayCellsPerKey*t.Len()) {
				return false
			}
			pages[page] = int32(len(t.cells) >> pageBits)
			t.cells = mem.Resize(t.run.Arena, t.cells, len(t.cells)+1<<pageBits, t.purpose)
		}
		codes[i] = uint64(pages[page])<<pageBits | code%(1<<pageBits)
	}
	return true
}
