package keys

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

func TestDictionaryRefusesKeysPastItsLimit(t *testing.T) {
	arena := mem.NewArena(new(mem.Budget))
	defer arena.Close()
	d, heap := NewDictionary(arena), column.NewHeap(arena, "a test")
	d.count.Store(column.MaxRows - 1)
	d.Intern([]int64{heap.PutText("last"), heap.PutText("last")})
	require.Equal(t, column.MaxRows, d.Len())

	err := fault.Catch(func() { d.Intern([]int64{heap.PutText("one more")}) })
	require.Equal(t, fault.OutOfRange, fault.ClassOf(err))
}
