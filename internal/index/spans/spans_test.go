package spans

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/quiver-duckdb/quiver/internal/testkit/seeded"
)

func TestBothFormsExpandSpansWithinTheirSlack(t *testing.T) {
	const guard = -7
	available := vectorised
	t.Cleanup(func() { vectorised = available })
	rapid.Check(t, func(t *rapid.T) {
		vectorised = available && rapid.Bool().Draw(t, "vectorised")
		values := rapid.SliceOfN(rapid.Int32(), 100+Slack, 100+Slack).Draw(t, "values")
		repeated := rapid.SliceOfN(rapid.Int64(), 0, 40).Draw(t, "repeated")
		var from, to []int32
		wantNumbers, wantRows, wantRepeated, wantWide := []int32{}, []int32{}, []int64{}, []int64{}
		for i, value := range repeated {
			start := rapid.Int32Range(-1, 100).Draw(t, "from")
			end := start
			if start >= 0 {
				end = rapid.Int32Range(start, 100).Draw(t, "to")
			}
			from, to = append(from, start), append(to, end)
			for row := start; row < end; row++ {
				wantNumbers, wantRows = append(wantNumbers, int32(5+i)), append(wantRows, row)
				wantRepeated, wantWide = append(wantRepeated, value), append(wantWide, int64(values[row]))
			}
		}
		n := len(wantRows)
		numbers, rows, words := append(make([]int32, n+Slack), guard), append(make([]int32, n+Slack), guard), append(make([]int64, n+Slack), guard)
		List(numbers, rows, from, to, 5)
		require.Equal(t, wantNumbers, numbers[:n])
		require.Equal(t, wantRows, rows[:n])
		Repeat(words, repeated, from, to)
		require.Equal(t, wantRepeated, words[:n])
		Widen(words, values, from, to)
		require.Equal(t, wantWide, words[:n])
		require.Equal(t, []int64{guard, guard, guard}, []int64{int64(numbers[n+Slack]), int64(rows[n+Slack]), words[n+Slack]})
	})
}
