package window

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

// span is the positions from start up to end in the sorted rows.
type span struct{ start, end int }

// cursor is where a row stands among the sorted rows.
type cursor struct {
	position                int
	partition, peers, frame span
	// groups counts the groups of peers in the partition so far.
	groups int
	// arguments are sorted too.
	arguments []column.Vector
}

// valueFunc is a window function that is not an aggregate.
type valueFunc func(c *cursor) (word int64, null bool)

var valueFuncs = map[string]valueFunc{
	"row_number": func(c *cursor) (int64, bool) { return c.count(c.position + 1), false },
	"rank":       func(c *cursor) (int64, bool) { return c.count(c.peers.start + 1), false },
	"rank_dense": denseRank,
	"dense_rank": denseRank,
	"percent_rank": func(c *cursor) (int64, bool) {
		return column.FloatWord(float64(c.count(c.peers.start)) / float64(max(c.count(c.partition.end)-1, 1))), false
	},
	"cume_dist": func(c *cursor) (int64, bool) {
		return column.FloatWord(float64(c.count(c.peers.end)) / float64(c.count(c.partition.end))), false
	},
	"ntile":       tile,
	"lag":         func(c *cursor) (int64, bool) { return c.neighbour(-1) },
	"lead":        func(c *cursor) (int64, bool) { return c.neighbour(1) },
	"first_value": func(c *cursor) (int64, bool) { return c.inFrame(0) },
	"last_value":  func(c *cursor) (int64, bool) { return c.inFrame(int64(c.frame.end - c.frame.start - 1)) },
	"nth_value":   func(c *cursor) (int64, bool) { return c.inFrame(c.arguments[1].Words[c.position] - 1) },
}

// count returns the rows of the partition before a position.
func (c *cursor) count(position int) int64 { return int64(position - c.partition.start) }

func (c *cursor) argument(arg, position int) (int64, bool) {
	return c.arguments[arg].Words[position], c.arguments[arg].IsNull(position)
}

func denseRank(c *cursor) (int64, bool) { return int64(c.groups), false }

// tile deals the rows that are left over to the first tiles.
func tile(c *cursor) (int64, bool) {
	tiles, null := c.argument(0, c.position)
	if null {
		return 0, true
	}
	if tiles < 1 {
		fault.Raise(fault.InvalidInput, "Argument for ntile must be greater than zero")
	}
	rows, row := c.count(c.partition.end), c.count(c.position)
	size, larger := rows/tiles, rows%tiles
	if row < larger*(size+1) {
		return 1 + row/(size+1), false
	}
	return 1 + (row-larger)/size, false
}

func (c *cursor) neighbour(direction int64) (int64, bool) {
	distance, null := int64(1), false
	if len(c.arguments) > 1 {
		distance, null = c.argument(1, c.position)
	}
	position := c.position + int(direction*min(max(distance, -unbounded), unbounded))
	switch {
	case null:
	case c.partition.start <= position && position < c.partition.end:
		return c.argument(0, position)
	case len(c.arguments) > 2:
		return c.argument(2, c.position)
	}
	return 0, true
}

func (c *cursor) inFrame(offset int64) (int64, bool) {
	if offset < 0 || offset >= int64(c.frame.end-c.frame.start) {
		return 0, true
	}
	return c.argument(0, c.frame.start+int(offset))
}
