package encode

import (
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

// postponeWideSums makes a sum wait for the joined rows if its values need more than 64 bits. Summed
// before the join, they might overflow among rows that join nothing. Narrower values cannot: as many
// of them as a weight can count have a sum that fits 128 bits.
func (e *encoder) postponeWideSums() {
	for i, a := range e.query.Aggregates {
		if !a.OfColumn() || a.Function.Name != "sum" && a.Function.Name != "avg" {
			continue
		}
		argument := e.locate(a.Argument)
		if t := e.typeOf(argument); t.Layout == column.LayoutInt128 && e.exceedsWord(e.valuesOf(argument)) {
			e.query.Aggregates[i].Computed = e.addOperand(a.Argument, t)
		}
	}
}

func (e *encoder) exceedsWord(v column.Vector) bool {
	var found atomic.Bool
	e.run.Ranges(len(v.Words), func(_, from, to int) {
		for row := from; row < to; row++ {
			if v.IsNull(row) {
				continue
			}
			if _, fits := wide.Load(v.Words[row]).Int64(); !fits {
				found.Store(true)
				return
			}
		}
	})
	return found.Load()
}
