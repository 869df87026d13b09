package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

const (
	// Pruning pays for itself if it leaves at most this share of the rows. A relation that would stop
	// sharing its tries with others must shrink much more.
	prunedShare = 0.7
	loneShare   = 0.1
	pruneRounds = 3
)

// prune drops the rows with an id that some other relation lacks, where a sample shows that they are
// many. A filter on one table so spreads to the rest before their tries are built.
func (j *join) prune() {
	j.pruneByAttributes()
	for round := 0; ; round++ {
		j.countDegrees()
		if round == pruneRounds || !j.pruneOnce() {
			return
		}
	}
}

// A sieve tests the columns that some relations share. It passes an id if any of them could use it.
type sieve struct {
	columns [][]int32
	// needs holds, for each column and relation, the columns that must have the id too.
	needs [][][]*degrees
}

func (j *join) pruneOnce() (changed bool) {
	holders := make([][]*degrees, len(j.variables))
	var families [][]*relation
	for _, r := range j.relations {
		for _, v := range r.variables {
			if d := j.degreesOf(r, v); r.role.Required() && !slices.Contains(holders[v], d) {
				holders[v] = append(holders[v], d)
			}
		}
		if len(r.variables) < 2 || r.rows == 0 {
			continue
		}
		if at := slices.IndexFunc(families, func(family []*relation) bool { return family[0].sharesColumns(r) }); at >= 0 {
			families[at] = append(families[at], r)
		} else {
			families = append(families, []*relation{r})
		}
	}
	for _, family := range families {
		share := newSieve(family, holders).share()
		family = slices.DeleteFunc(family, func(r *relation) bool {
			lone := []*relation{r}
			apart := newSieve(lone, holders).share() < loneShare*share
			if apart {
				changed = true
				j.sift(lone, holders)
			}
			return apart
		})
		if len(family) > 0 && share <= prunedShare {
			changed = true
			j.sift(family, holders)
		}
	}
	return changed
}

func (r *relation) columnIndex(ids []int32) int {
	return slices.IndexFunc(r.columns, func(own []int32) bool { return identify(own) == identify(ids) })
}

func (r *relation) sharesColumns(other *relation) bool {
	return len(r.columns) == len(other.columns) &&
		!slices.ContainsFunc(r.columns, func(ids []int32) bool { return other.columnIndex(ids) < 0 })
}

func newSieve(family []*relation, holders [][]*degrees) sieve {
	s := sieve{columns: slices.Clone(family[0].columns)}
	for _, ids := range s.columns {
		var needs [][]*degrees
		for _, r := range family {
			needs = append(needs, holders[r.variables[r.columnIndex(ids)]])
		}
		s.needs = append(s.needs, needs)
	}
	return s
}

func (s sieve) passes(col int, id int32) bool {
	return slices.ContainsFunc(s.needs[col], func(all []*degrees) bool {
		return !slices.ContainsFunc(all, func(d *degrees) bool { return d.of[id] == 0 })
	})
}

// share estimates the share of the rows that pass.
func (s sieve) share() float64 {
	return shareOf(len(s.columns[0]), func(row int32) bool {
		for col, ids := range s.columns {
			if !s.passes(col, ids[row]) {
				return false
			}
		}
		return true
	})
}

// shareOf tests evenly spaced rows, of at least one.
func shareOf(rows int, passes func(row int32) bool) float64 {
	const tested = 64
	var passed int64
	for i := range tested {
		passed += column.BoolWord(passes(int32((2*i + 1) * rows / (2 * tested))))
	}
	return float64(passed) / tested
}

func (j *join) sift(family []*relation, holders [][]*degrees) {
	s, first := newSieve(family, holders), family[0]
	passing := make([][]bool, len(s.columns))
	for col := range passing {
		passing[col] = mem.Make[bool](j.run.Arena, j.variables[first.variables[col]].domain.size, idsPurpose)
		defer mem.Free(j.run.Arena, passing[col])
		j.run.Ranges(len(passing[col]), func(_, from, to int) {
			for id := from; id < to; id++ {
				passing[col][id] = s.passes(col, int32(id))
			}
		})
	}
	kept := newSelection(j.run.Select(first.rows, idsPurpose, func(_, from int, room []int32) int {
		countFrom(room, from)
		for col, ids := range s.columns {
			passes := passing[col]
			room = keepIf(room, func(row int32) bool { return passes[ids[row]] })
		}
		return len(room)
	}))
	for _, r := range family {
		j.pruneTo(r, kept)
	}
}

func (j *join) pruneTo(r *relation, kept *selection) {
	j.note("%s is pruned from %d rows to %d", r.name, r.rows, len(kept.rows))
	r.narrow(j.run, kept)
}
