package wcojop

import (
	"math"
	"slices"
)

// A task is a range of ids of the first variable. For one heavy id it may be only a part: those
// ids of the next variable that leave this remainder.
type task struct {
	low, high   int32
	part, parts int32
}

const (
	mostTasks = 1024
	// leastTaskCost is the nanoseconds below which a task is not worth handing out.
	leastTaskCost = 30_000
	// A heavy id is split into parts of which each thread could do so many in the whole join.
	partsPerThread = 8
)

// splittable returns the step whose candidates can be shared out within a binding of the first
// variable, or nil. The result is linear in its count, so the parts simply add up.
func (p *plan) splittable() *step {
	root := p.steps[0]
	if root.next != nil {
		return root.next
	}
	for _, s := range slices.Backward(root.counted) {
		if !s.cached && len(s.counted) > 0 {
			return s
		}
	}
	return nil
}

// cutTasks cuts the first variable into tasks of about equal work.
func (j *join) cutTasks(maySplit bool) []task {
	root := j.plan.steps[0]
	count := min(root.cost-root.building, mostTasks*leastTaskCost) / leastTaskCost
	if !(count >= 2) { // also if the estimate overflowed
		return []task{{high: math.MaxInt32}}
	}
	workOf, all := j.workByID(root.variable), 0.0
	for _, id := range root.roots.ids {
		all += workOf(id)
	}
	maySplit = maySplit && j.run.Threads > 1 && j.plan.splittable() != nil
	var tasks []task
	low, gathered, share := int32(0), 0.0, all/float64(partsPerThread*j.run.Threads)
	for _, id := range root.roots.ids {
		work := workOf(id)
		if maySplit && work >= 2*share {
			tasks = append(tasks, task{low: low, high: id})
			parts := int32(work / share)
			for part := range parts {
				tasks = append(tasks, task{id, id + 1, part, parts})
			}
			low, gathered = id+1, 0
		} else if gathered += work; gathered*count >= all {
			tasks = append(tasks, task{low: low, high: id + 1})
			low, gathered = id+1, 0
		}
	}
	return append(tasks, task{low: low, high: math.MaxInt32})
}

// workByID guesses the work below an id: it grows a little faster than its degree in the largest relation.
func (j *join) workByID(variable int) func(id int32) float64 {
	var largest *degrees
	for _, r := range j.relations {
		if r.holds(variable) && r.role.Required() {
			if d := j.degreesOf(r, variable); largest == nil || d.rows > largest.rows {
				largest = d
			}
		}
	}
	var small [256]float64 // the square root would otherwise be most of the time here
	for degree := range small {
		small[degree] = workOfDegree(degree)
	}
	return func(id int32) float64 {
		degree := int(largest.of[id])
		if degree < len(small) {
			return small[degree]
		}
		return workOfDegree(degree)
	}
}

func workOfDegree(degree int) float64 { return float64(degree) * math.Sqrt(float64(degree)) }

func (w *walker) assign(t task) {
	root := &w.frames[0]
	root.pinned, root.low, root.high = true, t.low, t.high
	if s := w.splittable(); s != nil {
		w.frames[s.number].part, w.frames[s.number].parts = t.part, t.parts
	}
}
