package frontier

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// cutoff watches the frontiers for the rows that are sought, and then drops those that are worse.
//
// Under best-first order the keys that wait are worse than those of the frontier. So if no row of it goes
// on, none of them would either, and the recursion may end.
type cutoff struct {
	*algebra.Cutoff
	exec     *pipeline.Executor
	rankType *column.Type
	// watch records the sought rows of a batch.
	watch pipeline.Stage
	// ranks has the rank of each such row. A key may come again, so found numbers the keys, and places says
	// where in ranks each is, counting from 1.
	places  []int32
	ranks   []int64
	found   *keys.Table
	encoder pipeline.KeyEncoder
	slots   []int32
	changed bool

	bound   int64
	bounded bool
	sorted  []int64
	kept    choice
}

func newCutoff(exec *pipeline.Executor, sought *algebra.Cutoff) *cutoff {
	root := exec.Plan.Root
	rank := root.Result[sought.Position]
	c := &cutoff{Cutoff: sought, exec: exec, rankType: exec.Plan.Columns[rank].Type, slots: exec.NewRows()}
	read := algebra.SetOf(rank)
	if root.Key != nil {
		c.found, c.encoder = keys.NewTable(exec.Run, len(root.Key.Columns), purpose), exec.NewKeyEncoder(root.Key.Columns)
		read = read.With(root.Key.Columns...)
	}
	w := exec.Worker(0)
	c.watch = pipeline.Filter(sought.Among, read).Open(w, pipeline.StageFunc(func() { c.record(&w.Frame, w.Frame.Columns[rank]) }))
	return c
}

func (*cutoff) Active() bool { return true }

func (c *cutoff) Reduce(frontier *column.Batch) *column.Batch {
	w := c.exec.Worker(0)
	w.Scan(frontier, c.exec.Plan.Root.Result, 0, frontier.Rows, c.watch)
	if c.changed && len(c.ranks) >= c.Rows {
		c.tighten()
	}
	if !c.bounded {
		return frontier
	}
	ranks, kept := frontier.Columns[c.Position], 0
	c.kept.rows = mem.Resize(c.exec.Run.Arena, c.kept.rows, frontier.Rows, purpose)
	for row, rank := range ranks.Words[:frontier.Rows] {
		if c.unranked(ranks, row) || c.compare(rank, c.bound) <= 0 {
			c.kept.rows[kept] = int32(row)
			kept++
		}
	}
	if kept == frontier.Rows {
		return frontier
	}
	w.Counters[pipeline.CutOffRows] += int64(frontier.Rows - kept)
	c.kept.rows = c.kept.rows[:kept]
	return c.kept.gather(c.exec, frontier)
}

// unranked reports whether a row has NULL or NaN for its rank. Such a row neither counts nor is dropped.
func (c *cutoff) unranked(ranks column.Vector, row int) bool {
	return ranks.IsNull(row) || c.rankType.Floating() && math.IsNaN(column.FloatOf(ranks.Words[row]))
}

func (c *cutoff) compare(a, b int64) int {
	if c.Greatest {
		a, b = b, a
	}
	return column.Compare(c.rankType, a, b)
}

func (c *cutoff) record(frame *column.Batch, ranks column.Vector) {
	arena, slots := c.exec.Run.Arena, c.slots[:frame.Rows]
	if c.found != nil {
		c.found.Insert(c.encoder.Encode(frame), slots)
	}
	for row, rank := range ranks.Words[:frame.Rows] {
		switch {
		case c.found != nil:
			c.recordKey(slots[row], rank, c.unranked(ranks, row))
		case !c.unranked(ranks, row) && (!c.bounded || c.compare(rank, c.bound) < 0):
			c.ranks, c.changed = mem.Append(arena, c.ranks, purpose, rank), true
		}
	}
}

// recordKey notes the rank of a key, which is better than any that it had before.
func (c *cutoff) recordKey(slot int32, rank int64, unranked bool) {
	arena := c.exec.Run.Arena
	c.places = mem.Resize(arena, c.places, max(len(c.places), int(slot)+1), purpose)
	switch place := c.places[slot]; {
	case unranked || c.bounded && c.compare(rank, c.bound) >= 0 && place == 0:
		return
	case place > 0:
		c.ranks[place-1] = rank
	default:
		c.ranks = mem.Append(arena, c.ranks, purpose, rank)
		c.places[slot] = int32(len(c.ranks))
	}
	c.changed = true
}

// tighten moves the bound to the last of the best rows.
func (c *cutoff) tighten() {
	c.sorted = mem.Append(c.exec.Run.Arena, c.sorted[:0], purpose, c.ranks...)
	slices.SortFunc(c.sorted, c.compare)
	c.bound, c.bounded, c.changed = c.sorted[c.Rows-1], true, false
	if c.found == nil {
		c.ranks = append(c.ranks[:0], c.sorted[:c.Rows]...)
	}
}
