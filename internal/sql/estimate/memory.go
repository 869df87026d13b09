package estimate

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// Feed is an input of an operator, as far as its memory is concerned.
type Feed struct {
	// Table is the table reference that is read.
	Table *ast.Node
	// Query returns the rows that are fed. It is nil if they are all the rows of Table.
	Query *ast.Node
	// Types are those of the fed columns. One that is not known is nil.
	Types []*column.Type
}

const (
	// leastValueBytes is what a fed value takes at the least, with its share of an index.
	leastValueBytes = 16
	// ampleValueBytes and ampleBoxedBytes are what one is unlikely to exceed, with its share of the
	// operator's state.
	ampleValueBytes = 64
	ampleBoxedBytes = 320
)

func (f Feed) rowBytes(spills bool) int64 {
	if spills {
		return leastValueBytes * int64(max(len(f.Types), 1))
	}
	bytes := int64(0)
	for _, t := range f.Types {
		if t == nil || t.Boxed() {
			bytes += ampleBoxedBytes
		} else {
			bytes += ampleValueBytes
		}
	}
	return max(bytes, ampleValueBytes)
}

// CheckMemory refuses an operator whose feeds are too large. With room to spill, that is if they
// clearly exceed memory and disk together. Without, running out is an error, so it is if they may not fit.
func (e *Estimator) CheckMemory(feeds []Feed) {
	feeds = slices.DeleteFunc(feeds, func(f Feed) bool { return e.resolver.Pinned(f.Table) != nil }) // those have their memory
	room, spills := e.resolver.Host.Capacity()
	reason := "its inputs do not fit in quiver_memory_limit and temp_directory"
	if !spills {
		reason = "its inputs may not fit in quiver_memory_limit, and there is little or no room to spill"
	}
	counts := make([]Count, len(feeds))
	for i, f := range feeds {
		counts[i] = e.Rows(f.Table)
	}
	var asked []Verdict
	for i, f := range feeds {
		rowBytes := f.rowBytes(spills)
		most := min(room/rowBytes, column.MaxRows)
		rows, known := counts[i]()
		switch {
		case known && rows <= most:
			if f.Query == nil || !spills {
				room -= rows * rowBytes
			}
		case !known && spills:
		case f.Query != nil:
			asked = append(asked, e.Exceeds(f.Query, most))
		case known:
			fault.Refuse("%s", reason)
		default:
			asked = append(asked, e.Exceeds(ast.Select(f.Table, ast.Star()), most))
		}
	}
	for _, verdict := range asked {
		if exceeds, known := verdict(); exceeds || !known && !spills {
			fault.Refuse("%s", reason)
		}
	}
}
