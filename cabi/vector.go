package cabi

import (
	"strings"
	"unsafe"
)

// Vector is a column of a chunk, borrowed for the callback that received it.
type Vector uintptr

// Chunk is vectors of one length.
type Chunk uintptr

var (
	arenaAllocate     = declare("arena_allocate")
	chunkCreate       = declare("data_chunk_create")
	chunkDestroy      = declare("data_chunk_destroy")
	vectorCast        = declare("vector_cast")
	chunkGetVector    = declare("data_chunk_get_vector")
	vectorFlatten     = declare("vector_flatten")
	vectorGetArena    = declare("vector_get_arena")
	vectorGetChild    = declare("vector_get_child")
	vectorGetData     = declare("vector_get_data_mutable")
	vectorGetType     = declare("vector_get_logical_type")
	vectorGetValidity = declare("vector_flat_get_validity_mutable")
	vectorGetValue    = declare("vector_get_value")
	vectorGetView     = declare("vector_get_view")
	vectorSetNull     = declare("vector_set_null")
	vectorSetSize     = declare("vector_set_size")
	vectorSetValue    = declare("vector_set_value")
)

// NewChunk returns empty vectors of at least one type, which live until scope closes.
func (c *Context) NewChunk(scope *Scope, types ...Type) Chunk {
	return Chunk(scope.own(chunkCreate.get(c.factory(), uintptr(unsafe.Pointer(&types[0])), uintptr(len(types))), chunkDestroy))
}

// Cast fills target with the values of source, cast to the type of target.
func (c *Context) Cast(source, target Vector) {
	const strict = 0
	vectorCast.fetch(2, c.factory(), uintptr(source), uintptr(target), strict) // the outputs serve only TRY_CAST
}

// Vector returns one of the chunk's columns.
func (c Chunk) Vector(index int) Vector {
	return Vector(chunkGetVector.get(uintptr(c), uintptr(index)))
}

// Type returns the type of the vector.
func (v Vector) Type(scope *Scope) Type { return scope.ownType(vectorGetType.get(uintptr(v))) }

// Child returns the elements of a list or array, or a field of a struct.
func (v Vector) Child(index int) Vector {
	return Vector(vectorGetChild.get(uintptr(v), uintptr(index)))
}

// View is the memory of a flat vector.
type View struct {
	// Data holds Rows values in the layout of the vector's type.
	Data unsafe.Pointer
	// Validity has a bit for each row, which is 0 for NULL. It is nil if no row is NULL.
	Validity []byte
	Rows     int
}

// IsNull reports whether a row is NULL.
func (v View) IsNull(row int) bool { return v.Validity != nil && v.Validity[row>>3]>>(row&7)&1 == 0 }

// Values returns the data of a view as a slice.
func Values[T any](view View) []T { return unsafe.Slice((*T)(view.Data), view.Rows) }

// View returns the memory of the vector for reading. If the vector is constant, a selection or
// compressed, each row is first stored at its own index.
func (v Vector) View() View {
	vectorFlatten.do(uintptr(v))
	out := vectorGetView.fetch(1, uintptr(v))
	view := View{Data: unsafe.Pointer(at[byte](out[0])), Rows: int(out[3])}
	if out[1] != 0 {
		view.Validity = unsafe.Slice(at[byte](out[1]), (view.Rows+7)/8)
	}
	return view
}

// Resize sets the number of rows, and returns their memory for writing, without Validity.
func (v Vector) Resize(rows int) View {
	vectorSetSize.do(uintptr(v), uintptr(rows))
	return View{Data: unsafe.Pointer(at[byte](vectorGetData.get(uintptr(v)))), Rows: rows}
}

// SetNulls marks the rows whose flag is set as NULL. It does not mark their children.
func (v Vector) SetNulls(nulls []bool) {
	validity := unsafe.Slice(at[byte](vectorGetValidity.get(uintptr(v))), (len(nulls)+7)/8)
	for row, null := range nulls {
		validity[row>>3] &^= byte(flag(null)) << (row & 7)
	}
}

// SetNull makes one row NULL, with its children.
func (v Vector) SetNull(row int) { vectorSetNull.do(uintptr(v), uintptr(row)) }

// Value returns a copy of one row.
func (v Vector) Value(scope *Scope, row int) Value {
	return scope.ownValue(vectorGetValue.get(uintptr(v), uintptr(row)))
}

// SetValue writes one row of a vector that has its size.
func (v Vector) SetValue(row int, value Value) {
	vectorSetValue.do(uintptr(v), uintptr(row), uintptr(value))
}

// Allocate returns memory for long strings that lives as long as the vector's values.
func (v Vector) Allocate(bytes int) []byte {
	return unsafe.Slice(at[byte](arenaAllocate.get(vectorGetArena.get(uintptr(v)), uintptr(bytes))), bytes)
}

// Text returns a copy of the first row of a VARCHAR vector, and whether it is not NULL.
func (v Vector) Text() (string, bool) {
	view := v.View()
	if view.IsNull(0) {
		return "", false
	}
	content := Values[String](view)[0].Bytes()
	return strings.Clone(unsafe.String(unsafe.SliceData(content), len(content))), true
}

// SetText makes a VARCHAR vector hold one row.
func (v Vector) SetText(text string) {
	slot := &Values[String](v.Resize(1))[0]
	content := v.Allocate(len(text) + 1)[:len(text)]
	copy(content, text)
	slot.Set(content)
}

// ListEntry is how a vector holds a list: a range of the rows of its child.
type ListEntry struct {
	Offset, Length uint64
}
