package scalar

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
)

var lists = []definition{
	{"list_value list_pack array_value", nil, always(Overload{Kernel: pack, Total: true, SeesNulls: true})},
	{"length len array_length char_length character_length", of(anyType), func(s *Signature) Overload {
		return onlyIf(isSequence(s.Args[0]), Overload{Kernel: countItems, Total: true})
	}},
	{"array_length", of(column.List, column.BigInt), func(s *Signature) Overload {
		return onlyIf(s.Literals[1] != nil && s.Literals[1].Word == 1, Overload{Kernel: countItems, Total: true})
	}},
	{"||", nil, bindConcatenation(false)},
	{"list_concat list_cat array_concat array_cat", nil, bindConcatenation(true)},
	{"flatten", of(column.List), func(s *Signature) Overload {
		return onlyIf(s.Args[0].Item(0).ID == column.List, total(func(c *Call, i int) int64 { return joinLists(c, c.list(0, i).Words) }))
	}},
	{"repeat", of(column.List, column.BigInt), always(fallible(repeatList))},
	{"range", nil, bindSeries(false)},
	{"generate_series", nil, bindSeries(true)},
	{"list_sort", of(column.List, column.Boolean, column.Boolean, column.Boolean), bindSort},
	{"list_aggregate list_aggr array_aggregate array_aggr aggregate", nil, bindListAggregate},
}

func countItems(c *Call) {
	for i, list := range c.Args[0].Words[:len(c.Out)] {
		c.Out[i] = int64(len(column.ItemWords(list)))
	}
}

// pack makes a list or a struct of the arguments.
func pack(c *Call) {
	args := c.Args
	c.Heap.PutRows(c.Out, args)
	for arg := range args {
		for i, null := range args[arg].Nulls {
			if !null || column.HasNullFlags(c.Out[i]) {
				continue
			}
			result, items := c.Heap.NewItems(len(args), true)
			for item := range args {
				items.Words[item], items.Nulls[item] = args[item].Words[i], args[item].IsNull(i)
			}
			c.Out[i] = result
		}
	}
}

// copyItems fills the start of target, which has null flags if the source has, and returns its rest.
func copyItems(target, source column.Vector) column.Vector {
	n := copy(target.Words, source.Words)
	if len(target.Nulls) > 0 {
		clear(target.Nulls[copy(target.Nulls, source.Nulls):n])
	}
	return target.Slice(n, len(target.Words))
}

// listOf returns a list with a copy of the items.
func listOf(c *Call, source column.Vector) int64 {
	result, items := c.Heap.NewItems(len(source.Words), len(source.Nulls) > 0)
	copyItems(items, source)
	return result
}

// joinLists concatenates lists, and skips NULLs by their word.
func joinLists(c *Call, lists []int64) int64 {
	length, withNulls := 0, false
	for _, list := range lists {
		if list != 0 {
			length, withNulls = length+len(column.ItemWords(list)), withNulls || column.HasNullFlags(list)
		}
	}
	result, room := c.Heap.NewItems(length, withNulls)
	for _, list := range lists {
		switch {
		case list == 0:
		case withNulls:
			room = copyItems(room, column.Items(list))
		default:
			room.Words = room.Words[copy(room.Words, column.ItemWords(list)):]
		}
	}
	return result
}

//go:noinline
func bindConcatenation(skipsNulls bool) binding {
	return func(s *Signature) Overload {
		lists := make([]int64, len(s.Args))
		o := Overload{Total: true, SeesNulls: skipsNulls, Kernel: func(c *Call) {
			for i := 0; i < len(c.Out); i++ {
				if len(lists) == 2 {
					if i += c.Heap.PutJoined(c.Out[i:], c.Args[0].Words[i:], c.Args[1].Words[i:]); i == len(c.Out) {
						return
					}
				}
				for arg := range lists {
					lists[arg] = c.word(arg, i)
				}
				c.Out[i] = joinLists(c, lists)
			}
		}}
		differs := slices.ContainsFunc(s.Args, func(t *column.Type) bool { return t.ID != column.Null && !alike(t, s.Result) })
		return onlyIf(s.Result.ID == column.List && !differs, o)
	}
}

func repeatList(c *Call, i int) int64 {
	source := c.list(0, i)
	length, lost := multiply(int64(len(source.Words)), max(c.word(1, i), 0))
	if lost != 0 {
		fault.Raise(fault.OutOfRange, "the repeated list is too long")
	}
	result, room := c.Heap.NewItems(int(length), len(source.Nulls) > 0)
	for len(room.Words) > 0 {
		room = copyItems(room, source)
	}
	return result
}

//go:noinline
func bindSeries(inclusive bool) binding {
	return func(s *Signature) Overload {
		return onlyIf(s.takesOnly(column.BigInt), fallible(func(c *Call, i int) int64 {
			start, end, step := int64(0), c.word(0, i), int64(1)
			if len(c.Args) > 1 {
				start, end = end, c.word(1, i)
			}
			if len(c.Args) > 2 {
				step = c.word(2, i)
			}
			result, items := c.Heap.NewItems(seriesLength(start, end, step, inclusive), false)
			for position := range items.Words {
				items.Words[position] = start + int64(position)*step
			}
			return result
		}))
	}
}

func seriesLength(start, end, step int64, inclusive bool) int {
	if step < 0 {
		start, end = end, start
	}
	if step == 0 || start > end || start == end && !inclusive {
		return 0
	}
	steps := (uint64(end-start) - uint64(column.BoolWord(!inclusive))) / uint64(max(step, -step))
	if steps >= math.MaxUint32 {
		fault.Raise(fault.InvalidInput, "Lists larger than 2^32 elements are not supported")
	}
	return int(steps) + 1
}

// bindSort takes the list, whether the order is descending, whether NULLs come first, and whether
// the list stands for its list_distinct, which has no order of its own that could be matched.
func bindSort(s *Signature) Overload {
	t := s.Args[0].Item(0)
	return onlyIf(t.Ordered() && !collated(t) && (t.Exact() || s.Literals[3].Word == 0), total(func(c *Call, i int) int64 {
		source := c.list(0, i)
		result, items := c.Heap.NewItems(len(source.Words), len(source.Nulls) > 0)
		present := items.Words[:0]
		for position, item := range source.Words {
			if !source.IsNull(position) {
				present = append(present, item)
			}
		}
		sign := 1 - 2*int(c.word(1, i))
		slices.SortStableFunc(present, func(a, b int64) int { return sign * column.Compare(t, a, b) })
		if c.word(3, i) != 0 {
			present = slices.CompactFunc(present, func(a, b int64) bool { return equal(t, a, b) })
			return listOf(c, column.Vector{Words: present})
		}
		first := (len(items.Words) - len(present)) * int(c.word(2, i))
		copy(items.Words[first:], present)
		for position := range items.Nulls {
			if items.Nulls[position] = position < first || position >= first+len(present); items.Nulls[position] {
				items.Words[position] = 0
			}
		}
		return result
	}).assuming(collationOf(t)))
}

func bindListAggregate(s *Signature) Overload {
	name, named := s.literalText(1)
	_, separated := s.literalText(2)
	if !named || s.Args[0].ID != column.List || collated(s.Args[0]) || len(s.Args) > 2 && !separated {
		return Overload{}
	}
	function, err := agg.Bind(name, append([]*column.Type{s.Args[0].Item(0)}, s.Args[2:]...), s.Result)
	if err != nil {
		return Overload{}
	}
	var (
		states    agg.States
		room      column.Buffer
		firstSlot [256]int32
	)
	arguments := make([]column.Vector, len(function.Arguments))
	return fallible(func(c *Call, i int) int64 {
		if states == nil {
			states, room = function.NewStates(c.Arena), column.NewBuffer(c.Arena, 1)
		}
		states.Resize(0)
		states.Resize(1)
		copy(arguments[1:], c.Args[2:])
		items := c.list(0, i)
		for from := 0; from < len(items.Words); from += len(firstSlot) {
			to := min(from+len(firstSlot), len(items.Words))
			arguments[0] = items.Slice(from, to)
			states.Update(firstSlot[:to-from], arguments)
		}
		result := states.Final(firstSlot[:1], &room, c.Heap)
		if result.IsNull(0) {
			return c.null(i)
		}
		return c.Heap.Keep(s.Result, result.Words[0])
	}).assuming(collationOf(s.Args[0]))
}
