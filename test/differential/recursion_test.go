package differential_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/rcteop"
)

// TestRecursions compares random recursions with DuckDB's, under every choice of execution.
// -rapid.checks makes the run longer.
func TestRecursions(t *testing.T) {
	conn := connect(t)
	t.Cleanup(func() {
		rcteop.Force(rcteop.Choices{})
		keys.ForceCollisions(false)
	})
	choice := rapid.SampledFrom([]rcteop.Choice{rcteop.Adaptive, rcteop.Always, rcteop.Never})
	rapid.Check(t, func(t *rapid.T) {
		graph := drawRecursionGraph(t)
		require.NoError(t, conn.Exec(t.Context(), graph.script), graph.script)
		sql := drawRecursion(t, graph)
		// A few of the queries explode, and would take DuckDB minutes and all memory.
		patience, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		want, nativeErr := conn.Query(patience, "SET threads = 1; FROM ("+sql+")")
		if patience.Err() != nil {
			t.Skip("DuckDB takes too long")
		}
		for range 2 {
			choices := rcteop.Choices{
				Parallel: choice.Draw(t, "parallel"), Reduce: choice.Draw(t, "reduce"), BestFirst: choice.Draw(t, "best first"),
				DepthFirst: choice.Draw(t, "depth first"), Split: choice.Draw(t, "split"), Screen: choice.Draw(t, "screen"),
			}
			rcteop.Force(choices)
			colliding := !graph.large && rapid.Bool().Draw(t, "colliding hashes")
			keys.ForceCollisions(colliding)
			wrapped := fmt.Sprintf("SET threads = %d; FROM recursive_keyed($$%s$$, mode := 'force');", rapid.IntRange(1, 4).Draw(t, "threads"), sql)
			script := fmt.Sprintf("%s%s\n-- %+v, colliding: %v", graph.script, wrapped, choices, colliding)
			got, err := conn.Query(t.Context(), wrapped)
			if nativeErr != nil {
				class, _, _ := strings.Cut(nativeErr.Error(), ":")
				require.ErrorContains(t, err, class, script)
				t.Skip("DuckDB refuses the query: ", nativeErr)
			}
			require.NoError(t, err, script)
			if want.Difference(got) != "" {
				// DuckDB's optimizer loses rows in rare cases, as when one recursion filters by another.
				want, err = conn.Query(t.Context(), "SET threads = 1; PRAGMA disable_optimizer; FROM ("+sql+")")
				require.NoError(t, errors.Join(err, conn.Exec(t.Context(), "PRAGMA enable_optimizer")), script)
			}
			require.Empty(t, want.Difference(got), script)
		}
	})
}
