package nested

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

// bindSort takes the list, whether the order is descending, whether NULLs come first, and whether
// the list stands for its list_distinct, which has no order of its own that could be matched.
func bindSort(s *kernel.Signature) kernel.Overload {
	t := s.Args[0].Item(0)
	descending, nullsFirst, distinct := s.Literals[1].Word != 0, s.Literals[2].Word != 0, s.Literals[3].Word != 0
	o := kernel.Total(func(c *kernel.Call, i int) int64 {
		source := c.List(0, i)
		present := sortedItems(c, t, source, descending)
		if distinct {
			present = slices.CompactFunc(present, func(a, b int64) bool { return kernel.Equal(t, a, b) })
			return listOf(c, column.Vector{Words: present})
		}
		nulls := len(source.Words) - len(present)
		result, items := c.Heap.NewItems(len(source.Words), nulls > 0)
		first := nulls * int(column.BoolWord(nullsFirst))
		clear(items.Words)
		copy(items.Words[first:], present)
		for position := range items.Nulls {
			items.Nulls[position] = position < first || position >= first+len(present)
		}
		return result
	})
	return kernel.OnlyIf(t.Ordered() && !kernel.Collated(t) && (t.Exact() || !distinct), o.Assuming(kernel.CollationOf(t)))
}

// sortedItems returns the items that are not NULL, in scratch. Equal ones keep their order.
func sortedItems(c *kernel.Call, t *column.Type, list column.Vector, descending bool) []int64 {
	items := c.ScratchWords(len(list.Words))[:0]
	for position, item := range list.Words {
		if !list.IsNull(position) {
			items = append(items, item)
		}
	}
	sign := 1 - 2*int(column.BoolWord(descending))
	compare := func(a, b int64) int {
		c.Run.Check()
		return sign * column.Compare(t, a, b)
	}
	switch {
	case !t.Exact():
		slices.SortStableFunc(items, compare)
	case kernel.InWord(t):
		c.SortIntegers(items)
		if descending {
			slices.Reverse(items)
		}
	default:
		slices.SortFunc(items, compare)
	}
	return items
}
