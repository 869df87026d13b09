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
	d.reserved = column.MaxRows - 1
	words := []int64{heap.PutText("last"), heap.PutText("last")}
	d.Intern(words)
	require.EqualValues(t, column.MaxRows, column.Code(words[1]))

	err := fault.Catch(func() { d.Intern([]int64{heap.PutText("one more")}) })
	require.Equal(t, fault.OutOfRange, fault.ClassOf(err))
}

func TestDictionaryTellsCollidingStringsApart(t *testing.T) {
	arena := mem.NewArena(new(mem.Budget))
	defer arena.Close()
	d, heap := NewDictionary(arena), column.NewHeap(arena, "a test")
	d.hashMask = 0
	texts := []string{"", "\x00", "a", "a long string of many bytes, 1", "a long string of many bytes, 2"}
	for range 2 {
		for i, text := range texts {
			words := []int64{heap.PutText(text)}
			d.Intern(words)
			require.EqualValues(t, i+1, column.Code(words[0]))
		}
	}
}
