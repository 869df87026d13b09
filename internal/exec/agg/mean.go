package agg

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

// MeanOfParts returns the aggregate that finishes an avg from the sum and the count of each part of its rows.
// A part whose sum is NULL has no rows.
func MeanOfParts(avg *Function, sum *column.Type) *Function {
	return &Function{
		Name: "avg of parts", Arguments: []*column.Type{sum, column.Of(column.BigInt)}, Result: avg.Result, Mergeable: true,
		newStates: func(run *work.Run) States { return &parts{avg.NewStates(run), sum} },
	}
}

type parts struct {
	States
	sum *column.Type
}

func (p *parts) Update(slots []int32, arguments []column.Vector) {
	sums, counts := arguments[0], arguments[1].Words
	for i, slot := range slots {
		if sums.IsNull(i) {
			continue
		}
		switch t := p.States.(type) {
		case *totals:
			state := &t.states[slot]
			*state = total{checked(state.sum.Add(wide.Read(p.sum, sums.Words[i]))), state.rows + counts[i]}
		case *floatTotals:
			state := &t.states[slot]
			*state = floatTotal{state.value + column.FloatOf(sums.Words[i]), state.rows + counts[i]}
		}
	}
}

func (p *parts) Merge(slots []int32, source States, sourceSlots []int32, times []int64) {
	p.States.Merge(slots, sameKind[*parts](source).States, sourceSlots, times)
}
