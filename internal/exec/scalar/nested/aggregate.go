package nested

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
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
	var (
		states    agg.States
		out       column.Buffer
		firstSlot [256]int32
	)
	arguments := make([]column.Vector, len(function.Arguments))
	return kernel.Fallible(func(c *kernel.Call, i int) int64 {
		if states == nil {
			states, out = function.NewStates(c.Run.Arena), column.NewBuffer(c.Run.Arena, 1)
		}
		states.Resize(0)
		states.Resize(1)
		copy(arguments[1:], c.Args[2:])
		items := c.List(0, i)
		for from := 0; from < len(items.Words); from += len(firstSlot) {
			c.Run.Check()
			to := min(from+len(firstSlot), len(items.Words))
			arguments[0] = items.Slice(from, to)
			states.Update(firstSlot[:to-from], arguments)
		}
		result := states.Final(firstSlot[:1], &out, c.Heap)
		if result.IsNull(0) {
			return c.Null(i)
		}
		return c.Heap.Keep(s.Result, result.Words[0])
	}).Assuming(kernel.CollationOf(s.Args[0]))
}
