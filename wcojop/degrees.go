package wcojop

import (
	"unsafe"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// A columnID is the same for the columns that relations share.
type columnID struct {
	first *int32
	rows  int
}

func identify(ids []int32) columnID { return columnID{unsafe.SliceData(ids), len(ids)} }

// degrees are the statistics of a column: how many rows have each id.
type degrees struct {
	of       []int32
	rows     int
	distinct int
	// sample is the ids of evenly spaced rows, so an id is in it in proportion to its degree.
	sample []int32
}

const sampleRows = 256

func (j *join) degreesOf(r *relation, variable int) *degrees {
	return j.degrees[degreesKey{identify(r.columnOf(variable)), j.variables[variable].domain}]
}

// The domain tells empty columns apart.
type degreesKey struct {
	column columnID
	domain *domain
}

// countDegrees gathers the statistics of the joined columns that have none yet.
func (j *join) countDegrees() {
	var jobs []func()
	rows := 0
	for _, r := range j.relations {
		for i, ids := range r.columns {
			key := degreesKey{identify(ids), j.variables[r.variables[i]].domain}
			if j.degrees[key] == nil {
				d := new(degrees)
				j.degrees[key], rows = d, rows+len(ids)
				jobs = append(jobs, func() { d.count(j.run, ids, key.domain.size) })
			}
		}
	}
	j.run.EachIf(rows > work.MorselRows, len(jobs), func(_, job int) { jobs[job]() })
}

func (d *degrees) count(run *work.Run, ids []int32, size int) {
	of := mem.Make[int32](run.Arena, size, "the statistics of a join input")
	for from := 0; from < len(ids); from += work.MorselRows {
		run.Check()
		for _, id := range ids[from:min(from+work.MorselRows, len(ids))] {
			of[id]++
		}
	}
	distinct := 0
	for _, degree := range of {
		distinct += int(min(degree, 1))
	}
	*d = degrees{of: of, rows: len(ids), distinct: distinct, sample: make([]int32, min(sampleRows, len(ids)))}
	for i := range d.sample {
		d.sample[i] = ids[(2*i+1)*len(ids)/(2*len(d.sample))]
	}
}

// A bias says how often each value of a variable has come up so far: in proportion to its degrees
// in the first two columns through which the variable was joined. Where the plain mean degree of a
// skewed graph is 16, the mean over the ends of its edges may be 200.
type bias struct{ first, second *degrees }

func (b bias) with(d *degrees) bias {
	if b.first == nil {
		return bias{first: d}
	}
	if b.second == nil {
		return bias{b.first, d}
	}
	return b
}

// A fanout is the mean degree of a column under some bias, and the share of values that it has.
type fanout struct{ mean, present float64 }

func (b bias) fanout(target *degrees) fanout {
	var f fanout
	weights := 0.0
	for _, id := range b.first.sample {
		weight := 1.0
		if b.second != nil {
			weight = float64(b.second.of[id])
		}
		weights += weight
		f.mean += weight * float64(target.of[id])
		f.present += weight * float64(min(target.of[id], 1))
	}
	// A sample that met nothing says only that matches are rarer than one in its size.
	const unseen = 0.5
	return fanout{(f.mean + unseen*float64(target.rows)/float64(max(target.distinct, 1))) / (weights + unseen), (f.present + unseen) / (weights + unseen)}
}
