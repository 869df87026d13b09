package column_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

func smallArena(t *testing.T) *mem.Arena {
	t.Helper()
	budget := new(mem.Budget)
	budget.SetLimit(1 << 24)
	arena := mem.NewArena(budget)
	t.Cleanup(arena.Close)
	return arena
}

func TestTableRefusesRowsPastItsLimit(t *testing.T) {
	table := column.NewTable(smallArena(t), nil, "the input") // without columns, rows take no memory
	table.Extend(column.MaxRows - 1)
	require.Equal(t, column.MaxRows-1, table.Extend(1))

	err := fault.Catch(func() { table.Extend(1) })
	require.Equal(t, fault.OutOfRange, fault.ClassOf(err))
	require.ErrorContains(t, err, "the input has more than 2147483646 rows")
	require.Equal(t, column.MaxRows, table.Rows)
}

func TestHeapRefusesBoxesPastItsLimit(t *testing.T) {
	heap := column.NewHeap(smallArena(t), "the input")
	for name, box := range map[string]func(length int){
		"string": func(length int) { heap.NewBytes(length) },
		"list":   func(length int) { heap.NewItems(length, true) },
	} {
		require.Equal(t, fault.OutOfRange, fault.ClassOf(fault.Catch(func() { box(column.MaxLength + 1) })), name)
		// The longest box is allowed, and gets as far as the budget.
		require.Equal(t, fault.OutOfMemory, fault.ClassOf(fault.Catch(func() { box(column.MaxLength) })), name)
	}
}
