package estimate

import (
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

// CheckMemory refuses an operator whose feeds clearly exceed its memory.
func (e *Estimator) CheckMemory(feeds []Feed) {
	const (
		tooLarge = "its inputs do not fit in quiver_memory_limit"
		// leastBytesPerValue is what a fed value takes at the least, with its share of an index.
		leastBytesPerValue = 16
		// estimateMargin allows for the error in the estimate of a subquery.
		estimateMargin = 2
	)
	room := e.resolver.Host.MemoryLimit()
	counts := make([]Count, len(feeds))
	for i, f := range feeds {
		counts[i] = e.Rows(f.Table)
	}
	var asked []Verdict
	for i, f := range feeds {
		rowBytes := int64(leastBytesPerValue * max(len(f.Types), 1))
		rows, known := counts[i]()
		switch {
		case !known && f.Query != nil:
			asked = append(asked, e.Exceeds(f.Query, room/rowBytes*estimateMargin))
		case rows <= room/rowBytes:
			if f.Query == nil {
				room -= rows * rowBytes
			}
		case f.Query == nil:
			fault.Refuse(tooLarge)
		default:
			asked = append(asked, e.Exceeds(f.Query, room/rowBytes))
		}
	}
	for _, verdict := range asked {
		if exceeds, _ := verdict(); exceeds {
			fault.Refuse(tooLarge)
		}
	}
}
