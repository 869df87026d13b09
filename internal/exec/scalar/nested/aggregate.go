package nested

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

func bindListAggregate(s *kernel.Signature) kernel.Overload {
	name, named := s.LiteralText(1)
	_, separated := s.LiteralText(2)
	if !named || s.Args[0].ID != column.List || kernel.Collated(s.Args[0]) || len(s.Args) > 2 && !separated {
		return kernel.Overload{}
	}
	function, err := agg.Bind(name, append([]*column.Type{s.Args[0].Item(0)}, s.Args[2:]...), s.Result)
	if err != nil {
		return kernel.Overload{}
	}
	if function.Name == "string_agg" && separated {
		return kernel.Total(joinTexts).Costing(50)
	}
	a := &listAggregate{function: function}
	return kernel.Overload{Kernel: a.apply, Cost: 30, Assumes: kernel.CollationOf(s.Args[0])}
}

// joinTexts is array_to_string, by which paths are printed.
func joinTexts(c *kernel.Call, i int) int64 {
	built, separator, empty := c.Scratch(0), "", true
	for _, item := range column.ItemWords(c.Word(0, i)) {
		if item != 0 {
			built, separator, empty = c.Append(c.Append(built, separator), column.Text(item)), c.Text(2, i), false
		}
	}
	if empty {
		return c.Null(i)
	}
	return c.Heap.PutBytes(built)
}

// listAggregate aggregates the lists of a batch as so many groups.
type listAggregate struct {
	function *agg.Function
	// The rest is made on the first call.
	states    agg.States
	arguments []column.Vector
	buffer    column.Buffer
	slots     []int32
}

func (a *listAggregate) apply(c *kernel.Call) {
	if a.states == nil {
		a.states, a.arguments = a.function.NewStates(c.Run), make([]column.Vector, len(a.function.Arguments))
		a.buffer, a.slots = column.NewBuffer(c.Run.Arena, column.BatchRows), mem.Make[int32](c.Run.Arena, column.BatchRows, kernel.Purpose)
	}
	a.states.Resize(0)
	a.states.Resize(len(c.Out))
	copy(a.arguments[1:], c.Args[2:])
	words, nulls, count := a.buffer.Words(column.BatchRows), a.buffer.Nulls(column.BatchRows), 0
	for row, list := range c.Args[0].Words[:len(c.Out)] {
		flagged := column.HasNullFlags(list)
		for position, item := range column.ItemWords(list) {
			words[count], nulls[count], a.slots[count] = item, flagged && column.Items(list).Nulls[position], int32(row)
			count++
			if count == column.BatchRows {
				a.update(c, count)
				count = 0
			}
		}
	}
	a.update(c, count)
	results := a.states.Final(column.Ascending(a.slots, 0, len(c.Out)), &a.buffer, c.Heap)
	copy(c.Out, results.Words)
	c.Nulls = append(c.Nulls, results.Nulls...)
	c.Heap.KeepAll(a.function.Result, c.Out)
}

func (a *listAggregate) update(c *kernel.Call, count int) {
	c.Run.Check()
	a.arguments[0] = column.Trimmed(column.Vector{Words: a.buffer.Words(count), Nulls: a.buffer.Nulls(count)})
	a.states.Update(a.slots[:count], a.arguments)
}
