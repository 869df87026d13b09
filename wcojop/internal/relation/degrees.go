package relation

import (
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
)

// Degrees are the statistics of a column of ids.
type Degrees struct {
	// Of has the number of rows for each id.
	Of             []int32
	Rows, Distinct int
	// Sample is the ids of evenly spaced rows, so an id is in it in proportion to its degree.
	Sample []int32
}

const sampleRows = 256

// Mean returns the rows for each id that occurs.
func (d *Degrees) Mean() float64 { return float64(d.Rows) / float64(max(d.Distinct, 1)) }

// Statistics holds the degrees of a join's columns, once for all relations that share a column.
type Statistics struct {
	variables []*Variable
	degrees   map[degreesKey]*Degrees
}

// The domain tells empty columns apart.
type degreesKey struct {
	column ColumnID
	domain *Domain
}

// Update counts the degrees of the columns that have none yet.
func (s *Statistics) Update(j *Join) {
	if s.degrees == nil {
		s.degrees = map[degreesKey]*Degrees{}
	}
	s.variables = j.Variables
	var jobs []func()
	rows := 0
	for _, r := range j.Relations {
		for i, ids := range r.Columns {
			key := degreesKey{Identify(ids), j.Variables[r.Variables[i]].Domain}
			if s.degrees[key] == nil {
				d := new(Degrees)
				s.degrees[key], rows = d, rows+len(ids)
				jobs = append(jobs, func() {
					*d = Derive(j.Run, j.Pinned, pin.Auxiliary, "degrees", [][]int32{ids}, func(run *work.Run) Degrees { return countDegrees(run, ids, key.domain.Size) })
				})
			}
		}
	}
	j.Run.EachIf(rows > j.Run.MorselRows(), len(jobs), func(_, job int) { jobs[job]() })
}

// DegreesOf returns the degrees of a relation's column, as of the last Update.
func (s *Statistics) DegreesOf(r *Relation, variable int) *Degrees {
	return s.degrees[degreesKey{Identify(r.ColumnOf(variable)), s.variables[variable].Domain}]
}

func countDegrees(run *work.Run, ids []int32, size int) Degrees {
	of := mem.Make[int32](run.Arena, size, "the statistics of a join input")
	for from := 0; from < len(ids); from += run.MorselRows() {
		run.Check()
		for _, id := range ids[from:min(from+run.MorselRows(), len(ids))] {
			of[id]++
		}
	}
	distinct := 0
	for _, degree := range of {
		distinct += int(min(degree, 1))
	}
	d := Degrees{Of: of, Rows: len(ids), Distinct: distinct, Sample: make([]int32, min(sampleRows, len(ids)))}
	for i := range d.Sample {
		d.Sample[i] = ids[(2*i+1)*len(ids)/(2*len(d.Sample))]
	}
	return d
}
