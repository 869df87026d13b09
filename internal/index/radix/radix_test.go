package radix_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/radix"
)

func TestSortIsAStableSortOnItsBits(t *testing.T) {
	run := work.NewRun(new(mem.Budget), 3)
	defer run.Close()
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ n, low, high, skew int }{
		{0, 0, 64, 0}, {20, 3, 9, 0}, {1000, 0, 64, 0}, {1000, 60, 64, 0}, {40_000, 10, 12, 0}, {40_000, 7, 47, 0},
		{400_000, 20, 50, 12}, // nearly all in the first part, which is partitioned again
	} {
		records := make([]uint64, c.n)
		for i := range records {
			records[i] = random.Uint64() >> (64 - c.high) >> (c.skew * min(i%50, 1))
		}
		want := slices.Clone(records)
		slices.SortStableFunc(want, func(a, b uint64) int { return cmp.Compare(a>>c.low, b>>c.low) })
		radix.Stream(run, c.n, c.low, c.high,
			func(from int, buffer []uint64) { copy(buffer, records[from:]) },
			func(at int, sorted []uint64) { copy(records[at:], sorted) })
		require.True(t, slices.Equal(want, records), "%+v", c)
	}
}
