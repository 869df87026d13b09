package transfer

import (
	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

const purpose = "rows on their way from or to DuckDB"

// Reader turns the host's vectors of one type into words. It serves one thread.
type Reader struct {
	typ   *column.Type
	store Store
	nulls []bool
	cache stringCache

	// The rest serves nested types.
	children  []*Reader
	childRows []int
	childData []int64
}

// Store is where a Reader keeps what does not fit a word.
type Store struct {
	Arena *mem.Arena
	Heap  *column.Heap
	// Dictionary, unless nil, takes the boxes, and Heap only holds them on their way there. Otherwise
	// Heap is lasting.
	Dictionary *keys.Dictionary
	// Scope owns the values of opaque types.
	Scope *cabi.Scope
}

// NewReader returns a reader for vectors of type t.
func NewReader(t *column.Type, store Store) *Reader {
	r := &Reader{typ: t, store: store}
	for _, field := range t.Fields {
		r.children = append(r.children, NewReader(field.Type, store))
	}
	return r
}

// Read fills words with the first rows of the vector. It returns their null flags, which last until
// the next call, or nil if none is set.
func (r *Reader) Read(vector cabi.Vector, words []int64) []bool {
	return r.read(vector, nil, words)
}

func (r *Reader) intern(words []int64) {
	if r.store.Dictionary != nil {
		r.store.Dictionary.Intern(words)
		r.store.Heap.Reset()
	}
}

// selection lists rows of a vector; nil stands for all, from the first.
type selection []int

func (s selection) row(i int) int {
	if s == nil {
		return i
	}
	return s[i]
}

func (r *Reader) read(vector cabi.Vector, rows selection, words []int64) []bool {
	if len(words) == 0 {
		return nil
	}
	view := vector.View()
	nulls := r.readNulls(view, rows, len(words))
	switch {
	case r.typ.Nested():
		r.readNested(vector, view, rows, column.Vector{Words: words, Nulls: nulls})
	case r.typ.Opaque():
		eachValid(rows, words, nulls, func(row int) int64 {
			return r.store.Heap.PutHalves(uint64(vector.Value(r.store.Scope, row)), 0)
		})
		r.intern(words)
	case r.typ.Layout == column.LayoutBytes:
		r.readStrings(cabi.Values[cabi.String](view), rows, words, nulls)
	default:
		r.readFlat(view, rows, words, nulls)
		r.intern(words)
	}
	return nulls
}

func (r *Reader) readNulls(view cabi.View, rows selection, count int) []bool {
	if view.Validity == nil {
		return nil
	}
	r.nulls = mem.Resize(r.store.Arena, r.nulls, count, purpose)
	next := 0
	if rows == nil {
		for ; next+8 <= count; next += 8 {
			*(*[8]bool)(r.nulls[next:]) = nullFlags[view.Validity[next/8]]
		}
	}
	for ; next < count; next++ {
		r.nulls[next] = view.IsNull(rows.row(next))
	}
	if !column.AnySet(r.nulls) {
		return nil
	}
	return r.nulls
}

// nullFlags has the flags of eight rows for each byte of a validity mask.
var nullFlags = func() (flags [256][8]bool) {
	for valid := range flags {
		for bit := range flags[valid] {
			flags[valid][bit] = valid>>bit&1 == 0
		}
	}
	return flags
}()

func zeroNulls(words []int64, nulls []bool) {
	for i, null := range nulls {
		words[i] &= column.BoolWord(null) - 1
	}
}

func (r *Reader) readFlat(view cabi.View, rows selection, words []int64, nulls []bool) {
	heap := r.store.Heap
	switch r.typ.Layout {
	case column.LayoutInt128, column.LayoutUint128, column.LayoutInterval:
		values := cabi.Values[[2]uint64](view)
		eachValid(rows, words, nulls, func(row int) int64 { return heap.PutHalves(values[row][0], int64(values[row][1])) })
	case column.LayoutFloat32:
		values := cabi.Values[float32](view)
		eachValid(rows, words, nulls, func(row int) int64 { return column.FloatWord(float64(values[row])) })
	default:
		integerLayouts[r.typ.Layout].widen(view, rows, words)
		zeroNulls(words, nulls)
	}
}

// eachValid sets each word to what read returns for its row, or to 0 for a NULL, whose place in the
// vector may hold anything.
func eachValid(rows selection, words []int64, nulls []bool, read func(row int) int64) {
	for i := range words {
		if nulls != nil && nulls[i] {
			words[i] = 0
		} else {
			words[i] = read(rows.row(i))
		}
	}
}

// readNested reads the rows of the children that the values use, and then divides them among boxes.
func (r *Reader) readNested(vector cabi.Vector, view cabi.View, rows selection, values column.Vector) {
	r.childRows = r.childRows[:0]
	for i := range values.Words {
		if !values.IsNull(i) {
			first, count := r.span(view, rows.row(i))
			end := len(r.childRows)
			r.childRows = mem.Resize(r.store.Arena, r.childRows, end+count, purpose)
			for item := range count {
				r.childRows[end+item] = first + item
			}
		}
	}
	total, withNulls := len(r.childRows), false
	r.childData = mem.Resize(r.store.Arena, r.childData, total*len(r.children), purpose)
	children := make([]column.Vector, len(r.children))
	for i, child := range r.children {
		words := r.childData[i*total:][:total]
		children[i] = column.Vector{Words: words, Nulls: child.read(vector.Child(i), r.childRows, words)}
		withNulls = withNulls || children[i].Nulls != nil
	}
	next := 0
	eachValid(rows, values.Words, values.Nulls, func(row int) int64 {
		_, count := r.span(view, row)
		word, items := r.store.Heap.NewItems(count*len(children), withNulls)
		for i, child := range children {
			copy(items.Words[i:], child.Words[next:next+count])
			for item := 0; withNulls && item < count; item++ {
				items.Nulls[i+item] = child.IsNull(next + item)
			}
		}
		next += count
		return word
	})
}

// span returns the rows of the children that belong to one nested value.
func (r *Reader) span(view cabi.View, row int) (first, count int) {
	switch r.typ.Layout {
	case column.LayoutList:
		entry := cabi.Values[cabi.ListEntry](view)[row]
		return int(entry.Offset), int(entry.Length)
	case column.LayoutArray:
		return row * r.typ.Length, r.typ.Length
	default:
		return row, 1
	}
}
