package transfer

import (
	"slices"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

// Writer fills the host's vectors of one type. It serves one thread.
type Writer struct {
	typ   *column.Type
	arena *mem.Arena

	// The rest serves nested types.
	children []*Writer
	items    column.Vector
}

// NewWriter returns a writer for vectors of type t.
func NewWriter(t *column.Type, arena *mem.Arena) *Writer {
	w := &Writer{typ: t, arena: arena}
	for _, field := range t.Fields {
		w.children = append(w.children, NewWriter(field.Type, arena))
	}
	return w
}

// Write makes an empty vector hold a copy of the values.
func (w *Writer) Write(vector cabi.Vector, values column.Vector) {
	view := vector.Resize(len(values.Words))
	if !slices.Contains(values.Nulls, true) {
		values.Nulls = nil
	}
	if w.typ.Opaque() {
		writeOpaque(vector, values)
		return
	}
	if values.Nulls != nil {
		vector.SetNulls(values.Nulls)
	}
	switch w.typ.Layout {
	case column.LayoutList, column.LayoutArray:
		w.writeSequences(vector, view, values)
	case column.LayoutStruct:
		w.writeStructs(vector, values)
	case column.LayoutBytes:
		writeStrings(vector, cabi.Values[cabi.String](view), values)
	case column.LayoutInt128, column.LayoutUint128, column.LayoutInterval:
		slots := cabi.Values[[2]uint64](view)
		for i, word := range values.Words {
			if !values.IsNull(i) {
				low, high := column.Halves(word)
				slots[i] = [2]uint64{low, uint64(high)}
			}
		}
	case column.LayoutFloat32:
		slots := cabi.Values[float32](view)
		for i, word := range values.Words {
			slots[i] = float32(column.FloatOf(word))
		}
	default:
		integerLayouts[w.typ.Layout].narrow(view, values.Words)
	}
}

func writeOpaque(vector cabi.Vector, values column.Vector) {
	for i, word := range values.Words {
		if values.IsNull(i) {
			vector.SetNull(i)
			continue
		}
		handle, _ := column.Halves(word)
		vector.SetValue(i, cabi.Value(handle))
	}
}

func writeStrings(vector cabi.Vector, slots []cabi.String, values column.Vector) {
	// One allocation serves many strings, but the host allows it no more than one string's length.
	const largestShared = 1 << 26
	wanted := 0
	for i, word := range values.Words {
		if !values.IsNull(i) && len(column.Bytes(word)) > cabi.InlineLength {
			wanted += len(column.Bytes(word))
		}
	}
	var room []byte
	for i, word := range values.Words {
		if values.IsNull(i) {
			slots[i] = cabi.String{}
			continue
		}
		content := column.Bytes(word)
		if length := len(content); length > cabi.InlineLength {
			if length > len(room) {
				room = vector.Allocate(max(length, min(wanted, largestShared)))
			}
			copy(room, content)
			content, room, wanted = room[:length], room[length:], wanted-length
		}
		slots[i].Set(content)
	}
}

// scratch returns a vector of n items, none of them NULL.
func (w *Writer) scratch(n int) column.Vector {
	w.items.Words = mem.Resize(w.arena, w.items.Words, n, purpose)
	w.items.Nulls = mem.Resize(w.arena, w.items.Nulls, n, purpose)
	clear(w.items.Nulls)
	return w.items
}

// writeSequences writes lists or arrays. The host wants the items of a NULL array, and the fields
// of a NULL struct, to be there and to be NULL.
func (w *Writer) writeSequences(vector cabi.Vector, view cabi.View, values column.Vector) {
	length := func(i int) int {
		if values.IsNull(i) {
			return w.typ.Length
		}
		return len(column.Items(values.Words[i]).Words)
	}
	total := 0
	for i := range values.Words {
		total += length(i)
	}
	all, next := w.scratch(total), 0
	for i, word := range values.Words {
		count := length(i)
		if w.typ.Layout == column.LayoutList {
			cabi.Values[cabi.ListEntry](view)[i] = cabi.ListEntry{Offset: uint64(next), Length: uint64(count)}
		}
		if values.IsNull(i) {
			for item := next; item < next+count; item++ {
				all.Words[item], all.Nulls[item] = 0, true
			}
		} else {
			items := column.Items(word)
			copy(all.Words[next:], items.Words)
			copy(all.Nulls[next:], items.Nulls)
		}
		next += count
	}
	w.children[0].Write(vector.Child(0), all)
}

func (w *Writer) writeStructs(vector cabi.Vector, values column.Vector) {
	for index, child := range w.children {
		field := w.scratch(len(values.Words))
		for i, word := range values.Words {
			if values.IsNull(i) {
				field.Words[i], field.Nulls[i] = 0, true
			} else {
				items := column.Items(word)
				field.Words[i], field.Nulls[i] = items.Words[index], items.IsNull(index)
			}
		}
		child.Write(vector.Child(index), field)
	}
}
