package keys_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

// BenchmarkIndex builds the index of a list of edges on one thread.
func BenchmarkIndex(b *testing.B) {
	const rows = 4_000_000
	for _, c := range []struct{ groups, step int64 }{{80_000, 1}, {1_000_000, 1}, {1_000_000, 1 << 30}} {
		b.Run(fmt.Sprintf("%d groups %d apart", c.groups, c.step), func(b *testing.B) {
			run := work.NewRun(new(mem.Budget), 1)
			defer run.Close()
			sources, targets := mem.Raw[int64](run.Arena, rows, "a test"), mem.Make[int64](run.Arena, rows, "a test")
			sorted, random := mem.Make[int32](run.Arena, rows, "a test"), rand.New(rand.NewPCG(1, 2))
			for row := range sources {
				sources[row], targets[row] = random.Int64N(c.groups)*c.step, int64(row)
			}
			for b.Loop() {
				keys.NewIndex(run, []column.Vector{{Words: sources}}, nil, rows, "a test", keys.NarrowPayloadOf(sorted, targets)).Free(run.Arena)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
}
