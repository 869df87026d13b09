package walk

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// Task is a range of ids of the first variable. For one heavy id it may be only a part: those ids of
// the next variable that leave this remainder.
type Task struct {
	low, high   int32
	part, parts int32
}

// Splitting says which heavy ids of the first variable may be shared among tasks.
type Splitting uint8

// The ways of splitting.
const (
	SplitNone Splitting = iota
	// SplitListed allows it if the parts have different tuples, not just parts of the same counts.
	SplitListed
	SplitAny
)

const mostTasks = 1024

// splittable returns the loop whose candidates can be shared out within a binding of the first
// variable, or nil. The result is linear in its count, so the parts simply add up.
func (p *Plan) splittable() *loop {
	root := p.loops[0]
	if root.next != nil {
		return root.next
	}
	for _, l := range slices.Backward(root.counted) {
		if !l.Cached && len(l.counted) > 0 {
			return l
		}
	}
	return nil
}

// Tasks cuts the first variable into tasks of about equal work, of which there are so many
// nanoseconds in all.
func (p *Plan) Tasks(splitting Splitting, cost float64) []Task {
	root, run, limits := p.loops[0], p.tree.Run, p.tree.Limits()
	count := min(cost/float64(limits.TaskNanos), mostTasks)
	if !(count >= 2) { // also if the estimate overflowed
		return []Task{{high: math.MaxInt32}}
	}
	workOf, all := p.workByID(root.Variable), 0.0
	for _, id := range root.roots.ids {
		all += workOf(id)
	}
	maySplit := run.Threads > 1 && p.splittable() != nil && (splitting == SplitAny || splitting == SplitListed && root.next != nil)
	var tasks []Task
	low, gathered, partWork := int32(0), 0.0, all/float64(limits.PartsPerThread*run.Threads)
	for _, id := range root.roots.ids {
		own := workOf(id)
		gathered += own
		switch {
		case maySplit && own >= 2*partWork:
			tasks = append(tasks, Task{low: low, high: id})
			parts := int32(own / partWork)
			for part := range parts {
				tasks = append(tasks, Task{id, id + 1, part, parts})
			}
			run.Profile.Accumulate(work.Measurement{Kind: "counter", Name: "heavy keys split", Rows: 1})
		case gathered*count >= all:
			tasks = append(tasks, Task{low: low, high: id + 1})
		default:
			continue
		}
		low, gathered = id+1, 0
	}
	return append(tasks, Task{low: low, high: math.MaxInt32})
}

// workByID guesses the work below an id: it grows a little faster than its degree in the largest relation.
func (p *Plan) workByID(variable int) func(id int32) float64 {
	var largest *relation.Degrees
	for _, r := range p.tree.Holders(variable) {
		if d := p.tree.DegreesOf(r, variable); r.Role.Required() && (largest == nil || d.Rows > largest.Rows) {
			largest = d
		}
	}
	var small [256]float64 // the square root would otherwise be most of the time here
	for degree := range small {
		small[degree] = workOfDegree(degree)
	}
	return func(id int32) float64 {
		degree := int(largest.Of[id])
		if degree < len(small) {
			return small[degree]
		}
		return workOfDegree(degree)
	}
}

func workOfDegree(degree int) float64 { return float64(degree) * math.Sqrt(float64(degree)) }

// Assign confines the walker to a task, once it has come to the end of the last.
func (w *Walker) Assign(t Task) {
	w.frames[0].restriction.setRange(t.low, t.high)
	if l := w.splittable(); l != nil {
		r := &w.frames[l.number].restriction
		r.part, r.parts = t.part, t.parts
	}
}
