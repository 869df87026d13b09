package column

import "github.com/quiver-duckdb/quiver/internal/base/mem"

// NoRow in a list of rows stands for a row of NULLs, as an outer join makes.
const NoRow = -1

// Buffer is the reusable room for one Vector. A Vector that it returns lasts until its next use.
type Buffer struct {
	words []int64
	nulls []bool
}

// NewBuffer returns room for the given number of values.
func NewBuffer(arena *mem.Arena, values int) Buffer {
	const purpose = "a batch of rows"
	return Buffer{mem.Make[int64](arena, values, purpose), mem.Make[bool](arena, values, purpose)}
}

// Words returns room for n words, which still holds what was last written.
func (b *Buffer) Words(n int) []int64 { return b.words[:n] }

// Nulls returns room for n flags, which still holds what was last written.
func (b *Buffer) Nulls(n int) []bool { return b.nulls[:n] }

// Gather returns the given rows of source. Boxes are shared, not copied.
func (b *Buffer) Gather(source Vector, rows []int32) Vector {
	if len(source.Nulls) == 0 {
		return Vector{Words: Pick(b.words, source.Words, rows)}
	}
	return Vector{Words: Pick(b.words, source.Words, rows), Nulls: Pick(b.nulls, source.Nulls, rows)}
}

// GatherOuter is Gather for rows among which may be NoRow.
func (b *Buffer) GatherOuter(source Vector, rows []int32) Vector {
	words, nulls := b.words[:len(rows)], b.nulls[:len(rows)]
	for i, row := range rows {
		if row == NoRow {
			words[i], nulls[i] = 0, true
		} else {
			words[i], nulls[i] = source.Words[row], source.IsNull(int(row))
		}
	}
	return Vector{Words: words, Nulls: nulls}
}
