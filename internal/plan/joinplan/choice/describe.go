package choice

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/plan/cost"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/estimate"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// description turns a join into the numbers of a cost.Join.
type description struct {
	candidate
	demand
	view  *estimate.View
	atoms []*block.Relation
}

func (c candidate) describe(d demand, view *estimate.View) *cost.Join {
	return description{c, d, view, c.Atoms()}.join()
}

func (d description) join() *cost.Join {
	j := &cost.Join{Cyclic: d.Cyclic(), Regrouped: d.regrouped, Preaggregated: d.preaggregated}
	read := d.read
	for _, condition := range d.conditions() {
		read = slices.Concat(read, d.FieldsOf(condition))
		j.Conditions = append(j.Conditions, d.condition(condition))
	}
	for _, r := range d.atoms {
		j.Relations = append(j.Relations, d.relation(r, fieldsOf(r, read)))
	}
	j.Inputs = d.inputs(j.Relations, read)
	if d.lists {
		return j
	}
	if len(d.distinct) == 0 || len(d.combined) > 0 {
		j.Groupings = append(j.Groupings, d.grouping(d.grouped, d.combined))
	}
	for _, fields := range d.distinct {
		j.Groupings = append(j.Groupings, d.grouping(slices.Concat(d.grouped, fields), nil))
	}
	return j
}

// fieldsOf returns those of one relation, each once.
func fieldsOf(r *block.Relation, fields []block.Field) (own []block.Field) {
	for _, f := range fields {
		if f.Relation == r {
			seq.Add(&own, f)
		}
	}
	return own
}

func (d description) relation(r *block.Relation, read []block.Field) cost.Relation {
	described := cost.Relation{Role: r.Role, Stored: d.view.Size(r.Table), Rows: d.rows(r), Groups: 1}
	if d.keepsUnmatched(r) {
		described.Role = wcojop.Anti
	}
	for _, t := range d.keysOf(r) {
		key := d.key(t)
		described.Keys, described.Groups = append(described.Keys, key), described.Groups*key.Values
		read = slices.DeleteFunc(read, func(f block.Field) bool { return f.Value().Same(t.Value) })
	}
	for _, f := range read {
		described.Payload = append(described.Payload, d.column(f))
		if d.preaggregated && slices.Contains(d.grouped, f) {
			described.Groups *= d.view.Spread(d.origin(f), d.guessedGroups(f)).Values
		}
	}
	return described
}

// keepsUnmatched reports whether an optional relation is tested for IS NULL, as in an anti join.
func (c candidate) keepsUnmatched(r *block.Relation) bool {
	return !r.IsInner() && slices.ContainsFunc(c.Conditions, func(condition *block.Condition) bool {
		return condition.Node.Type() == ast.IsNull && c.SoleRelation(condition.Node) == r
	})
}

// rows estimates how many pass the filters of a relation.
func (d description) rows(r *block.Relation) float64 {
	return max(d.view.Size(r.Table)*d.selectivity(r, d.Filters[r]), 1)
}

func (d description) selectivity(r *block.Relation, filters []block.Value) float64 {
	return d.view.Selectivity(r.Table, seq.Map(filters, func(filter block.Value) *ast.Node { return filter.Node }))
}

// origin returns the stored column behind a field, or the zero value.
func (c candidate) origin(f block.Field) estimate.Column {
	return c.estimates.Origin(f.Relation.Table, f.Column().Name)
}

// column describes a field that is no key. Only for a box do its values change the cost.
func (d description) column(f block.Field) cost.Column {
	described := cost.Column{Type: f.Column().Type}
	if described.Type.Boxed() {
		described.Values = d.view.Spread(d.origin(f), d.guessedGroups(f)).Values
	}
	return described
}

// guessedGroups stands in for the number of values in a column that is no key.
func (d description) guessedGroups(f block.Field) float64 {
	const rowsPerValue = 16
	return max(d.view.Size(f.Relation.Table)/rowsPerValue, 1)
}

// inputs gives each relation its feed, which it shares with those that seem to read the same rows.
func (d description) inputs(relations []cost.Relation, read []block.Field) []cost.Input {
	var inputs []cost.Input
	var firstReaders []*block.Relation
	var fed [][]int
	for i, r := range d.atoms {
		at := seq.AddFunc(&firstReaders, r, func(other *block.Relation) bool {
			return d.Resolver.SameSource(r.Table, other.Table) && relations[slices.Index(d.atoms, other)].Rows == relations[i].Rows
		})
		if at == len(inputs) {
			input := cost.Input{Stored: relations[i].Stored, Rows: relations[i].Rows, Pinned: d.Resolver.Pinned(r.Table) != nil}
			inputs, fed = append(inputs, input), append(fed, nil)
		}
		relations[i].Input = at
		add := func(f block.Field, described cost.Column) {
			if !slices.Contains(fed[at], f.Position) {
				fed[at], inputs[at].Columns = append(fed[at], f.Position), append(inputs[at].Columns, described)
			}
		}
		for k, t := range d.keysOf(r) {
			for _, f := range d.FieldsOf(t.Node) {
				add(f, relations[i].Keys[k].Column)
			}
		}
		for _, f := range fieldsOf(r, read) {
			add(f, d.column(f))
		}
	}
	return inputs
}

// positions returns those of relations among the atoms.
func (d description) positions(relations []*block.Relation) (positions []int) {
	for i, r := range d.atoms {
		if slices.Contains(relations, r) {
			positions = append(positions, i)
		}
	}
	return positions
}

func (d description) grouping(fields []block.Field, combined []*block.Relation) cost.Grouping {
	g := cost.Grouping{Relations: d.positions(slices.Concat(relationsOf(fields), combined)), Groups: 1}
	for _, r := range relationsOf(fields) {
		groups := 1.0
		for _, f := range fieldsOf(r, fields) {
			groups *= d.view.KnownValues(d.origin(f), d.guessedGroups(f))
		}
		g.Groups *= min(groups, d.rows(r))
	}
	return g
}

// keysOf returns the terms that join a relation to others. A truth value hardly narrows a join.
func (c candidate) keysOf(r *block.Relation) []graph.Term {
	return seq.Filter(c.TermsOf(r), func(t graph.Term) bool { return t.Type.ID != column.Boolean && len(c.partnersOf(t)) > 0 })
}

// partnersOf returns the terms of other relations that equalities tie to a term.
func (c candidate) partnersOf(t graph.Term) []graph.Term {
	return seq.Filter(c.Terms, func(other graph.Term) bool { return other.Variable == t.Variable && other.Relation != t.Relation })
}
