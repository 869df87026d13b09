package mem_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	_ "github.com/quiver-duckdb/quiver/internal/testkit/seeded"
)

func isZero(values []int64) bool {
	return !slices.ContainsFunc(values, func(v int64) bool { return v != 0 })
}

func TestGrowthKeepsElementsAndAddsZeros(t *testing.T) {
	budget := new(mem.Budget)
	arena := mem.NewArena(budget)
	var values []int64
	for n := 1; n < 3_000_000; n *= 3 {
		dirty := mem.Raw[int64](arena, n, "a test")
		for i := range dirty[:cap(dirty)] {
			dirty[:cap(dirty)][i] = -1
		}
		mem.Free(arena, dirty)

		before := len(values)
		values = mem.Resize(arena, values, n, "a test")
		require.True(t, isZero(values[before:]))
		require.False(t, slices.Contains(values[:before], 0))
		for i := range values {
			values[i] = 1
		}
	}
	require.Positive(t, budget.Used())
	arena.Close()
	require.Zero(t, budget.Used())
}

func TestArenasShareALimitAndSurviveIt(t *testing.T) {
	const mebibyte = 1 << 20
	budget := new(mem.Budget)
	budget.SetLimit(16 * mebibyte)
	first, second := mem.NewArena(budget), mem.NewArena(budget)
	defer second.Close()
	mem.Make[byte](first, 10*mebibyte, "a test")

	err := fault.Catch(func() { mem.Make[byte](second, 10*mebibyte, "the keyed state") })
	require.Equal(t, fault.OutOfMemory, fault.ClassOf(err))
	require.ErrorContains(t, err, "for the keyed state")
	require.ErrorContains(t, err, "quiver_memory_limit")
	require.EqualValues(t, 10*mebibyte, budget.Used())

	first.Close()
	// What was freed does not stand in the way of a block that it cannot serve.
	mem.Free(second, mem.Make[byte](second, 10*mebibyte, "a test"))
	require.Len(t, mem.Make[byte](second, 14*mebibyte, "a test"), 14*mebibyte)
}

func TestBlocksNeverOverlapAndFreedSpaceIsUsedAgain(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		arena := mem.NewArena(new(mem.Budget))
		defer arena.Close()
		blocks := make([][]byte, 12)
		for range 60 {
			i, length := rapid.IntRange(0, len(blocks)-1).Draw(t, "block"), rapid.IntRange(0, 100_000).Draw(t, "length")
			kept := len(blocks[i])
			require.Equal(t, kept, bytes.Count(blocks[i], []byte{byte(i + 1)}))
			if length < kept {
				mem.Free(arena, blocks[i])
				blocks[i], kept = nil, 0
			}
			blocks[i] = mem.Resize(arena, blocks[i], length, "a test")
			require.Equal(t, length-kept, bytes.Count(blocks[i], []byte{0}))
			copy(blocks[i][kept:], bytes.Repeat([]byte{byte(i + 1)}, length))
		}
		for _, block := range blocks {
			mem.Free(arena, block)
		}
		before, _ := arena.Usage()
		mem.Make[byte](arena, int(before), "a test")
		after, _ := arena.Usage()
		require.Equal(t, before, after)
	})
}
