package transfer

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

// ColumnSource fills words with a column of a batch, and returns its null flags, or nil if none is set.
type ColumnSource func(col int, words []int64) []bool

// Batcher gathers one thread's vectors into batches. Each column that FitsArrow travels in an Arrow
// batch; the others are read from the vectors at once, and wait for it.
type Batcher struct {
	readers []*Reader
	// exporter, unless nil, takes the columns in exported.
	exporter *cabi.Exporter
	exported []int
	vectors  []cabi.Vector
	// waiting has the rows of the other columns.
	waiting []column.Vector
	rows    int
}

// NewBatcher returns a batcher with a reader for each column. The exporter may be nil; otherwise it
// has the columns that fit Arrow, and its batches hold more rows than are added between two flushes.
func NewBatcher(readers []*Reader, exporter *cabi.Exporter) *Batcher {
	b := &Batcher{readers: readers, exporter: exporter, waiting: make([]column.Vector, len(readers))}
	for col, reader := range readers {
		if exporter != nil && FitsArrow(reader.typ) {
			b.exported = append(b.exported, col)
		}
	}
	return b
}

// Rows returns how many rows wait for a Flush.
func (b *Batcher) Rows() int { return b.rows }

// Add takes in a struct vector with a field for each column.
func (b *Batcher) Add(rows cabi.Vector, count int) {
	rows.View() // so that its fields have a row for each of its own
	b.vectors = b.vectors[:0]
	for col := range b.readers {
		if slices.Contains(b.exported, col) {
			b.vectors = append(b.vectors, rows.Child(col))
		} else {
			b.read(col, rows.Child(col), count)
		}
	}
	if b.exporter != nil {
		b.exporter.Append(b.vectors)
	}
	b.rows += count
}

func (b *Batcher) read(col int, vector cabi.Vector, count int) {
	reader, waiting := b.readers[col], &b.waiting[col]
	waiting.Words = mem.ResizeRaw(reader.store.Arena, waiting.Words, b.rows+count, purpose)
	nulls := reader.Read(vector, waiting.Words[b.rows:])
	if flagged := len(waiting.Nulls); flagged > 0 || nulls != nil {
		waiting.Nulls = mem.ResizeRaw(reader.store.Arena, waiting.Nulls, b.rows+count, purpose)
		clear(waiting.Nulls[flagged:])
		copy(waiting.Nulls[b.rows:], nulls)
	}
}

// Flush shows the rows that were added, if any, to store.
func (b *Batcher) Flush(store func(rows int, source ColumnSource)) {
	rows := b.rows
	b.rows = 0
	switch {
	case rows == 0:
	case b.exporter == nil:
		store(rows, b.takeWaiting)
	default:
		b.exporter.Flush(func(batch arrow.RecordBatch) {
			if int(batch.NumRows()) != rows {
				fault.Raise(fault.Bug, "a bug in quiver: an Arrow batch has %d rows for %d", batch.NumRows(), rows)
			}
			store(rows, func(col int, words []int64) []bool {
				if at := slices.Index(b.exported, col); at >= 0 {
					return b.readers[col].readArrow(batch.Column(at), words)
				}
				return b.takeWaiting(col, words)
			})
		})
	}
}

func (b *Batcher) takeWaiting(col int, words []int64) []bool {
	waiting := b.waiting[col]
	b.waiting[col] = column.Vector{Words: waiting.Words[:0], Nulls: waiting.Nulls[:0]}
	copy(words, waiting.Words)
	if len(waiting.Nulls) == 0 {
		return nil
	}
	return waiting.Nulls
}

// Free returns the memory in which rows wait.
func (b *Batcher) Free() {
	for col, waiting := range b.waiting {
		mem.Free(b.readers[col].store.Arena, waiting.Words)
		mem.Free(b.readers[col].store.Arena, waiting.Nulls)
	}
	clear(b.waiting)
}
