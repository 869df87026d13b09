package walk

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

// candidates are ids that a variable can take.
type candidates struct {
	ids []int32
	// weights is empty if all are 1.
	weights []int64
	// positions are, for each of the frame's tracked lanes, those of the ids.
	positions [][]int32
}

func (c *candidates) total() int64 {
	if len(c.weights) == 0 {
		return int64(len(c.ids))
	}
	return weight.Total(c.weights)
}

// totalAt adds up the weights at some indexes, when the sum of all is less than weight.TooMany.
func (c *candidates) totalAt(indexes ...int32) (total int64) {
	if len(c.weights) == 0 {
		return int64(len(indexes))
	}
	for _, index := range indexes {
		total += c.weights[index]
	}
	return total
}

// slice makes c the candidates from up to to of source, without copying them.
func (c *candidates) slice(source *candidates, from, to int) {
	c.ids = source.ids[from:to]
	c.weights = source.weights[min(from, len(source.weights)):min(to, len(source.weights))]
	for i, positions := range source.positions {
		c.positions[i] = positions[from:to]
	}
}

// keep narrows c to ascending indexes, moving it to scratch unless that is all of it.
func (c *candidates) keep(indexes []int32, scratch *candidates) {
	if len(indexes) == len(c.ids) {
		return
	}
	c.ids = column.Pick(scratch.ids, c.ids, indexes)
	if len(c.weights) > 0 {
		c.weights = column.Pick(scratch.weights, c.weights, indexes)
	}
	for i, positions := range c.positions {
		c.positions[i] = column.Pick(scratch.positions[i], positions, indexes)
	}
}
