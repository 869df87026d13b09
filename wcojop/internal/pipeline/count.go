package pipeline

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

// A counter is the stage of a binary step whose rows nothing reads. It multiplies the weight of each
// tuple by its matches. Where only their existence matters, it tries each tuple on one row, then on
// twice as many, and stops at its first match.
type counter struct {
	*matcher
	firstMatch bool
	matches    []int64

	// Each round pairs each of the open tuples, of which it is at one, with up to quota rows.
	open      []int32
	at, quota int
}

func newCounter(m *matcher) *counter {
	arena, role := m.join.Run.Arena, m.Relation.Role
	return &counter{
		matcher: m, firstMatch: role == query.Semi || role == query.Anti || m.join.Existential(),
		matches: tuple.Scratch[int64](arena), open: tuple.Scratch[int32](arena),
	}
}

func (c *counter) take(in *tuple.Batch) bool {
	c.seek(in)
	if len(c.tests) == 0 && c.Relation.Weights == nil {
		for i := range in.N {
			c.matches[i] = int64(c.high[i] - c.low[i])
		}
		c.finish()
		return true
	}
	clear(c.matches[:in.N])
	c.open, c.quota = column.Ascending(c.open, 0, in.N), column.BatchRows
	if c.firstMatch {
		c.quota = 1
	}
	c.startRound()
	return false
}

func (c *counter) startRound() {
	c.open = tuple.KeepIf(c.open, func(i int32) bool { return c.low[i] < c.high[i] && (c.matches[i] == 0 || !c.firstMatch) })
	c.at = 0
}

// next tests one batch of pairs. It returns no tuples until all are counted.
func (c *counter) next() *tuple.Batch {
	if c.in == nil {
		return nil
	}
	if len(c.open) == 0 {
		return c.finish()
	}
	for ; c.at < len(c.open) && !c.pairs.Full(); c.at++ {
		origin := c.open[c.at]
		c.pair(origin, min(int(c.high[origin]-c.low[origin]), c.quota, column.BatchRows-c.pairs.N))
	}
	origins, rows := c.test()
	for i, origin := range origins {
		c.matches[origin] = weight.Plus(c.matches[origin], c.Relation.WeightOf(int(rows[i])))
	}
	if c.at == len(c.open) {
		c.quota = min(2*c.quota, column.BatchRows)
		c.startRound()
	}
	return c.pairs
}

// finish weighs the tuples in hand, and returns those that are left.
func (c *counter) finish() *tuple.Batch {
	in, role := c.in, c.Relation.Role
	c.in = nil
	factors := c.matches[:in.N]
	for i, matches := range factors {
		factors[i] = role.Factor(matches)
	}
	if !c.firstMatch {
		weights := in.WritableWeights()
		for i, factor := range factors {
			weights[i] = weight.Times(weights[i], factor)
		}
	}
	in.Keep(tuple.KeepPositive(column.Ascending(c.open, 0, in.N), factors))
	return in
}
