package band

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

const purpose = "the sorted index of a join input"

// An index has the rows of a relation in groups by their join key, each in the order of a sort key.
// Rows whose sort key is NULL are in no group.
type index struct {
	// numbering leads to the group of a composite key. A single variable's id is its group.
	numbering *relation.Numbering
	// The group g has the positions from starts[g] up to starts[g+1].
	starts []int32
	// rows and values are by position.
	rows   []int32
	values []int64
	// keyTerms has the functions of such values that linear limits have needed.
	keyTerms []keyTermValues
}

// Lookup is a way to find rows of a relation: by the ids of some variables, and within a band.
type Lookup struct {
	Relation *relation.Relation
	Keys     []int
	// Band may be nil.
	Band *Band
}

// IndexID returns a text that is the same for lookups that can share an index.
func (a *Analyzer) IndexID(l Lookup) string {
	id := strconv.Itoa(l.Relation.Rows)
	for _, v := range l.Keys {
		id += fmt.Sprint(" ", relation.Identify(l.Relation.ColumnOf(v)), a.Size(v))
	}
	if l.Band != nil {
		id += fmt.Sprint(" by ", a.Identify(a.sortKey(l.Band), l.Relation))
	}
	return id
}

// sortKey returns the key of a band, under the column's own type if it is one.
func (a *Analyzer) sortKey(b *Band) *expr.Expr {
	if b.Key.Kind == expr.Column {
		return expr.NewColumn(b.Key.Index, a.Operands[b.Key.Index].Type)
	}
	return b.Key
}

func (a *Analyzer) indexFor(l Lookup) *index {
	id := a.IndexID(l)
	if a.indexes[id] != nil {
		return a.indexes[id]
	}
	start, r := time.Now(), l.Relation
	x, s := new(index), sorter{run: a.Run, rows: r.Rows, groups: 1}
	switch len(l.Keys) {
	case 0:
	case 1:
		s.groupOf, s.groups = r.ColumnOf(l.Keys[0]), a.Size(l.Keys[0])
	default:
		x.numbering = relation.NumberTuples(a.Run, r.ColumnsOf(l.Keys), r.Rows)
		s.groupOf, s.groups = x.numbering.Slots, x.numbering.Len()+1 // the last is for keys that are not there
		defer mem.Free(a.Run.Arena, x.numbering.Slots)
	}
	detail := "grouped by key"
	if l.Band != nil {
		key := a.sortKey(l.Band)
		s.setKey(key.Type, a.Materialize(key, r))
		detail = "grouped by key, and sorted"
	}
	s.sort(x)
	a.indexes[id] = x
	a.Run.Profile.Add(work.Measurement{Kind: "index", Name: r.Name, Detail: detail, Rows: int64(r.Rows), Time: time.Since(start)})
	return x
}

// Search is a lookup with its index built. Goroutines share it.
type Search struct {
	Lookup
	join  *relation.Join
	index *index
	// limits has the lower ones first, since an upper one is then likely near.
	limits []preparedLimit
}

// A preparedLimit has a test that reads the key from column 0, and from the others the parts that do
// not depend on it, which are computed once for each tuple.
type preparedLimit struct {
	lower bool
	test  *expr.Expr
	parts []*expr.Expr
	// values has the key at each position.
	values []int64
	// linear may be nil.
	linear *linear
}

// NewSearch builds the index for a lookup, unless an earlier one has.
func (a *Analyzer) NewSearch(l Lookup) *Search {
	s := &Search{Lookup: l, join: a.Join, index: a.indexFor(l)}
	if l.Band == nil {
		return s
	}
	for _, limit := range l.Band.Limits {
		s.addLimit(limit, s.index.values)
	}
	for _, limit := range l.Band.Loose {
		s.addLimit(limit, a.runningExtreme(s, limit))
	}
	slices.SortStableFunc(s.limits, func(a, b preparedLimit) int { return cmp.Compare(column.BoolWord(b.lower), column.BoolWord(a.lower)) })
	return s
}

func (s *Search) addLimit(l Limit, values []int64) {
	prepared := preparedLimit{lower: l.Lower, values: values}
	prepared.test, prepared.parts = separate(l)
	if s.join.Limits().LinearLimits.Decide(true) {
		prepared.linear = linearOf(prepared.test)
	}
	if prepared.linear != nil {
		prepared.linear.values = s.index.keyTermValues(s.join.Run, prepared.linear.keyTerm, values)
	}
	s.limits = append(s.limits, prepared)
}

// Clusters reports whether Rows is also the rows of another relation in the order of their keys, as in a
// join of a table with itself. Lookups in that order find most of what they read in the cache.
func (s *Search) Clusters(r *relation.Relation) bool {
	differs := func(v int) bool {
		return !r.Holds(v) || relation.Identify(r.ColumnOf(v)) != relation.Identify(s.Relation.ColumnOf(v))
	}
	return len(s.Keys) > 0 && !slices.ContainsFunc(s.Keys, differs)
}

// Rows returns the row at each position.
func (s *Search) Rows() []int32 { return s.index.rows }

// Starts returns the first position of each id of a single key, and then the end.
func (s *Search) Starts() []int32 { return s.index.starts }

// MayBeLoose reports whether a limit can be one of Band.Loose.
func (a *Analyzer) MayBeLoose(l Limit) bool {
	return l.Key.Kind == expr.Column && ascendsWithWords(l.Key.Type) && a.extentOf(l.Key) != nil
}

// runningExtreme returns, for a lower limit, the greatest value of its column up to each position of a
// group; for an upper limit, the least from there on. Those ascend, and where the limit is false for
// them it is false for the row.
func (a *Analyzer) runningExtreme(s *Search, l Limit) []int64 {
	x, values, known := s.index, a.Materialize(l.Key, s.Relation), a.extentOf(l.Key)
	extremes := mem.Raw[int64](a.Run.Arena, len(x.rows), purpose)
	a.Run.Ranges(len(x.starts)-1, func(_, from, to int) {
		for group := from; group < to; group++ {
			first, end := int(x.starts[group]), int(x.starts[group+1])
			at, step, extreme := end-1, -1, known.high
			if l.Lower {
				at, step, extreme = first, 1, known.low
			}
			for ; first <= at && at < end; at += step {
				row := int(x.rows[at])
				if !values.IsNull(row) && values.Words[row] > extreme == l.Lower {
					extreme = values.Words[row]
				}
				extremes[at] = extreme
			}
		}
	})
	return extremes
}
