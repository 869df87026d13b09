package output

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

// A distinctCounter is count(DISTINCT) for the groups of a grouper. It finds the new pairs of a group
// and an id in the cheapest of three ways:
//
//   - If the leading variable is the only key, as if the column were a second one (local.go).
//   - While the ids of each group ascend, as they do if the join binds the column early, by the last one.
//   - Otherwise in a set.
type distinctCounter struct {
	run    *work.Run
	column *relation.Reader
	counts []int64 // by group

	local *localGroups
	// above has, by group, one more than its last id.
	above []int32
	// set is in use from the first id that is out of order until the next reset.
	set    *keys.Set
	useSet bool
	// slots and ids list the pairs, unless local is set.
	slots, ids []int32

	words          []column.Vector
	news, numbered []int32
}

func newDistinctCounter(run *work.Run, reader *relation.Reader) *distinctCounter {
	return &distinctCounter{
		run: run, column: reader, set: keys.NewSet(run, 2, groupsPurpose),
		words: []column.Vector{{Words: tuple.Scratch[int64](run.Arena)}, {Words: tuple.Scratch[int64](run.Arena)}},
		news:  tuple.Scratch[int32](run.Arena), numbered: tuple.Scratch[int32](run.Arena),
	}
}

// addTuples counts the values of tuples that belong to these groups.
func (c *distinctCounter) addTuples(slots []int32, lanes [][]int32) {
	ids := c.column.ReadIDs(lanes, len(slots))
	if c.local == nil {
		c.addPairs(slots, ids)
		return
	}
	c.count(slots, ids, c.local.assign(c.run.Arena, lanes, ids, c.column.Domain.Size, c.numbered, c.news))
}

func (c *distinctCounter) addPairs(slots, ids []int32) {
	if !c.useSet {
		news, done := c.findAscending(slots, ids)
		c.record(slots, ids, news)
		if done == len(slots) {
			return
		}
		c.fillSet()
		slots, ids = slots[done:], ids[done:]
	}
	c.record(slots, ids, c.addToSet(slots, ids))
}

// findAscending returns the new pairs among the first done, after which comes one that is out of order.
func (c *distinctCounter) findAscending(slots, ids []int32) (news []int32, done int) {
	above, news, found := c.above, c.news, 0
	for i, slot := range slots {
		before, now := above[slot], ids[i]+1
		if now < before {
			return news[:found], i
		}
		above[slot], news[found] = now, int32(i)
		found += int(column.BoolWord(now != before))
	}
	return news[:found], len(slots)
}

func (c *distinctCounter) fillSet() {
	c.useSet = true
	for from := 0; from < len(c.slots); from += column.BatchRows {
		c.run.Check()
		to := min(from+column.BatchRows, len(c.slots))
		c.addToSet(c.slots[from:to], c.ids[from:to])
	}
}

func (c *distinctCounter) addToSet(slots, ids []int32) (news []int32) {
	widen(c.words[0].Words, slots)
	widen(c.words[1].Words, ids)
	return c.set.Add(c.words, c.news[:len(slots)])
}

func (c *distinctCounter) record(slots, ids, news []int32) {
	before := len(c.slots)
	c.slots = mem.Resize(c.run.Arena, c.slots, before+len(news), groupsPurpose)
	c.ids = mem.Resize(c.run.Arena, c.ids, before+len(news), groupsPurpose)
	column.Pick(c.slots[before:], slots, news)
	column.Pick(c.ids[before:], ids, news)
	c.count(slots, ids, news)
}

func (c *distinctCounter) count(slots, ids, news []int32) {
	counts, null := c.counts, c.column.Domain.Null()
	for _, i := range news {
		counts[slots[i]] += column.BoolWord(ids[i] != null)
	}
}

func (c *distinctCounter) resize(groups int) {
	c.counts, c.above = resizeCleared(c.run.Arena, c.counts, groups), resizeCleared(c.run.Arena, c.above, groups)
}

// forgetPairs is called when all groups are gone.
func (c *distinctCounter) forgetPairs() {
	c.slots, c.ids, c.useSet = c.slots[:0], c.ids[:0], false
	c.set.Reset()
}
