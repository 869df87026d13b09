package wcojop_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// BenchmarkCount times the operator without the host, for profiling.
func BenchmarkCount(b *testing.B) {
	const vertices, arcs = 100_000, 1_000_000
	random, rows := rand.New(rand.NewPCG(1, 2)), make([][]int64, arcs)
	skewed := func() int64 { return int64(vertices * math.Pow(random.Float64(), 2)) }
	for i := range rows {
		rows[i] = []int64{skewed(), skewed()}
	}
	batch := batchOf(rows, 2)
	for name, q := range map[string]*wcojop.Query{
		"triangle": edges([2]int{0, 1}, [2]int{1, 2}, [2]int{0, 2}),
		"square":   edges([2]int{0, 1}, [2]int{1, 2}, [2]int{2, 3}, [2]int{3, 0}),
		"path":     edges([2]int{0, 1}, [2]int{1, 2}, [2]int{2, 3}),
	} {
		counts := map[int64]bool{}
		for _, q.Algorithm = range []wcojop.Algorithm{wcojop.HashTrie, wcojop.Leapfrog} {
			b.Run(name+"/"+q.Algorithm.String(), func(b *testing.B) {
				for b.Loop() {
					counts[count(b, q, batch)] = true
				}
			})
		}
		require.LessOrEqual(b, len(counts), 1, "the algorithms disagree")
	}
}

func count(b *testing.B, q *wcojop.Query, arcs column.Batch) int64 {
	run := work.NewRun(new(mem.Budget), 2)
	defer run.Close()
	table := column.NewTable(run.Arena, []*column.Type{bigint, bigint}, "a test")
	table.Append(arcs)
	result, err := q.Start(run, operator.Inputs{Tables: []*column.Table{table}, Dictionary: keys.NewDictionary(run.Arena)})
	require.NoError(b, err)
	for reader := result.NewReader(); ; {
		batch, err := reader.Next()
		if require.NoError(b, err); batch.Rows > 0 {
			return batch.Columns[0].Words[0]
		}
	}
}
