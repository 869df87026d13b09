package reduce

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

const (
	// Pruning pays for itself if it leaves at most this fraction of the rows. A relation that would
	// stop sharing its tries with others must shrink much more.
	prunedFraction = 0.7
	loneFraction   = 0.1
	pruneRounds    = 3
)

// prune drops the rows with an id that some other relation lacks, where a sample shows that they are
// many. A filter on one table so spreads to the rest before their tries are built.
func (x *reducer) prune() {
	x.pruneByAttributes()
	x.statistics.Update(x.Join)
	for range pruneRounds {
		changed := x.pruneOnce()
		if !changed {
			return
		}
		x.statistics.Update(x.Join)
	}
}

func (x *reducer) worthPruning(selectivity float64) bool {
	return x.Limits().Pruning.Decide(selectivity <= prunedFraction)
}

// A family is relations that share all their columns, and so can share their tries.
type family []*relation.Relation

// holders has, for each variable, the columns in which an id must occur to join.
type holders [][]*relation.Degrees

func (x *reducer) pruneOnce() (changed bool) {
	required := make(holders, len(x.Variables))
	for _, r := range x.Relations {
		for _, v := range r.Variables {
			if d := x.statistics.DegreesOf(r, v); r.Role.Required() && !slices.Contains(required[v], d) {
				required[v] = append(required[v], d)
			}
		}
	}
	for _, members := range x.families() {
		together := newSemiJoin(members, required).selectivity()
		var rest family
		for _, r := range members {
			if newSemiJoin(family{r}, required).selectivity() < loneFraction*together {
				x.applySemiJoin(family{r}, required)
				changed = true
			} else {
				rest = append(rest, r)
			}
		}
		if len(rest) > 0 && x.worthPruning(together) {
			x.applySemiJoin(rest, required)
			changed = true
		}
	}
	return changed
}

// families returns the relations that pruning could help.
func (x *reducer) families() []family {
	var families []family
	for _, r := range x.Relations {
		if len(r.Variables) < 2 || r.Rows == 0 {
			continue
		}
		if at := slices.IndexFunc(families, func(f family) bool { return shareColumns(f[0], r) }); at >= 0 {
			families[at] = append(families[at], r)
		} else {
			families = append(families, family{r})
		}
	}
	return families
}

func columnIndex(r *relation.Relation, ids []int32) int {
	return slices.IndexFunc(r.Columns, func(own []int32) bool { return relation.Identify(own) == relation.Identify(ids) })
}

func shareColumns(a, b *relation.Relation) bool {
	return len(a.Columns) == len(b.Columns) && !slices.ContainsFunc(a.Columns, func(ids []int32) bool { return columnIndex(b, ids) < 0 })
}

// A semiJoin tests the columns of a family. It passes an id if any member could use it.
type semiJoin struct {
	columns [][]int32
	// needs holds, for each column and member, the columns that must have the id too.
	needs []holders
}

func newSemiJoin(members family, required holders) semiJoin {
	s := semiJoin{columns: slices.Clone(members[0].Columns)}
	for _, ids := range s.columns {
		var needs holders
		for _, r := range members {
			needs = append(needs, required[r.Variables[columnIndex(r, ids)]])
		}
		s.needs = append(s.needs, needs)
	}
	return s
}

func (s semiJoin) passes(col int, id int32) bool {
	return slices.ContainsFunc(s.needs[col], func(all []*relation.Degrees) bool {
		return !slices.ContainsFunc(all, func(d *relation.Degrees) bool { return d.Of[id] == 0 })
	})
}

func (s semiJoin) selectivity() float64 {
	return selectivity(len(s.columns[0]), func(row int32) bool {
		for col, ids := range s.columns {
			if !s.passes(col, ids[row]) {
				return false
			}
		}
		return true
	})
}

// selectivity estimates the fraction of rows that pass from evenly spaced ones. There must be a row.
func selectivity(rows int, passes func(row int32) bool) float64 {
	const tested = 64
	var passed int64
	for i := range tested {
		passed += column.BoolWord(passes(int32((2*i + 1) * rows / (2 * tested))))
	}
	return float64(passed) / tested
}

func (x *reducer) applySemiJoin(members family, required holders) {
	s, first := newSemiJoin(members, required), members[0]
	passing := make([][]bool, len(s.columns))
	for col := range passing {
		passing[col] = mem.Make[bool](x.Run.Arena, x.Size(first.Variables[col]), relation.Purpose)
		defer mem.Free(x.Run.Arena, passing[col])
		x.Run.Ranges(len(passing[col]), func(_, from, to int) {
			for id := from; id < to; id++ {
				passing[col][id] = s.passes(col, int32(id))
			}
		})
	}
	kept := x.selectRows(first.Rows, func(rows []int32) []int32 {
		for col, ids := range s.columns {
			passes := passing[col]
			rows = tuple.KeepIf(rows, func(row int32) bool { return passes[ids[row]] })
		}
		return rows
	})
	for _, r := range members {
		x.pruneTo(r, kept)
	}
}

func (x *reducer) pruneTo(r *relation.Relation, kept *relation.Selection) {
	x.Note("%s is pruned from %d rows to %d", r.Name, r.Rows, len(kept.Rows))
	r.Narrow(x.Run, kept)
}
