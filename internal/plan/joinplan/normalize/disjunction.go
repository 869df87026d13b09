package normalize

import (
	"fmt"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/logical/hypergraph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/choice"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// maxBranches bounds the joins that one is split into.
const maxBranches = 16

// SplitDisjunctions replaces each join on an OR of equalities, for which DuckDB would compare all pairs
// of rows, by a UNION ALL of equi-joins. It says which it has replaced.
//
//	FROM a JOIN b ON a.x = b.x OR a.y = b.y
//	FROM a JOIN b ON a.x = b.x UNION ALL FROM a JOIN b ON a.y = b.y AND (a.x = b.x) IS NOT TRUE
//
// No result can tell, for these reasons:
//
//  1. A pair comes from the branch of the first alternative that is true of it, and so exactly once.
//     An alternative that is NULL is not true.
//  2. Each table is read once, into a materialized CTE, and no condition is volatile. So all branches
//     see the same rows.
//  3. A part of the OR that can fail is no part of an alternative. The OR is then tested as written, on
//     the pairs that an alternative finds; on any other, each of its operands has a conjunct that is not true.
//  4. A row on which a key fails is in none of those branches. A further one joins it by the OR as written.
func SplitDisjunctions(q *block.Query, chooser *choice.Chooser) []operator.Note {
	var notes []operator.Note
	for _, s := range q.Joins() {
		if q.SizeAlone(s.Node) < 2 || !mayEquateInAlternatives(s.Node) {
			continue
		}
		unlessRefused(func() {
			q.CheckReplaceable(s)
			graph.AskRepeats(q, s.Node)
			branches := splitBlock(q.FlattenAlone(s.Node), chooser)
			text := fmt.Sprintf("%s is split by the alternatives of its OR, into joins by equalities (%d)", block.Describe(s.Node), branches)
			notes = append(notes, operator.Note{Text: text})
		})
	}
	return notes
}

// splitBlock replaces a block by a union, and returns the number of its branches.
func splitBlock(b *block.Block, chooser *choice.Chooser) int {
	upper := b.Upper()
	b.FindAntiJoins(upper)
	names, classify, found := b.AskNames(), typing.Classify(b), askDisjunctions(b)
	classified, disjunctions := classify(), found()
	for _, c := range classified {
		if c.Volatile {
			fault.Refuse("a volatile condition")
		}
	}
	if slices.ContainsFunc(b.Relations, func(r *block.Relation) bool { return r.Lateral }) {
		fault.Refuse("a lateral join")
	}
	chosen := newSelection(b, classified, chooser).choose(disjunctions)
	if len(chosen) == 0 {
		fault.Refuse("no OR is worth it")
	}
	consumer, columnNames := b.Consume(upper), names()
	u := newUnion(b, classified, chosen)
	branches := u.branches(consumer.Entries)
	b.Replace(func() *ast.Node { return consumer.Over(ast.UnionAll(branches...).WithCTEs(u.inputs()...), columnNames) })
	return len(branches)
}

// askDisjunctions queues the questions about all conditions that may have alternatives.
func askDisjunctions(b *block.Block) func() []*disjunction {
	request := typing.NewRequest(b)
	var asked []func() *disjunction
	for _, c := range b.Conditions {
		asked = append(asked, askDisjunction(b, request, c, nil))
	}
	for _, r := range b.Relations {
		for _, c := range r.On {
			asked = append(asked, askDisjunction(b, request, c, r))
		}
	}
	request.Send()
	return func() []*disjunction {
		fault.Check(request.Receive())
		var disjunctions []*disjunction
		for _, answer := range asked {
			d := answer()
			if d == nil {
				continue
			}
			if d.attached != nil && d.attached.IsInner() {
				d.attached = nil // the other conditions have made an inner join of it since
			}
			disjunctions = append(disjunctions, d)
		}
		return disjunctions
	}
}

// selection chooses the disjunctions to split by.
type selection struct {
	block   *block.Block
	chooser *choice.Chooser
	// keys are the equalities that hold whatever the alternative.
	keys []*typing.Comparison
	// connected are the sets of relations that keys or chosen disjunctions connect.
	connected hypergraph.Classes[*block.Relation]
}

func newSelection(b *block.Block, classified typing.Conditions, chooser *choice.Chooser) *selection {
	s := &selection{block: b, chooser: chooser}
	for _, c := range b.AllConditions() {
		if key := classified[c].Comparison; key.IsEquality() {
			s.keys = append(s.keys, key)
			s.connected.Equate(key.Left.Relation, key.Right.Relation)
		}
	}
	return s
}

func (s *selection) choose(disjunctions []*disjunction) []*disjunction {
	var chosen []*disjunction
	branches := 1
	for _, d := range disjunctions {
		sameOn := func(other *disjunction) bool { return d.attached != nil && other.attached == d.attached }
		key := s.firstKey(d)
		if key == nil || branches*d.branches() > maxBranches || slices.ContainsFunc(chosen, sameOn) || !s.isWorthIt(key) {
			continue
		}
		chosen = append(chosen, d)
		branches *= d.branches()
		s.connected.Equate(key.Left.Relation, key.Right.Relation)
	}
	return chosen
}

// firstKey returns an equality that the join has only in an alternative. It returns nil unless each
// alternative has one, or only filters tables, so that all its pairs are results.
func (s *selection) firstKey(d *disjunction) *typing.Comparison {
	if d.attached == nil && !seq.All(s.block.RelationsOf(d.condition.Node), (*block.Relation).IsInner) {
		return nil
	}
	isNew := func(key *typing.Comparison) bool {
		joinsAttached := d.attached == nil || key.Left.Relation == d.attached || key.Right.Relation == d.attached
		return joinsAttached && !slices.ContainsFunc(s.keys, key.SameSides)
	}
	var keys []*typing.Comparison
	for _, a := range d.alternatives {
		own := seq.Filter(a.keys, isNew)
		onlyFilters := d.exact && seq.All(a.tests, func(c *typing.Condition) bool { return c.Filter != nil })
		if len(own) == 0 && !onlyFilters {
			return nil
		}
		keys = append(keys, own...)
	}
	if len(keys) == 0 {
		return nil
	}
	return keys[0]
}

// isWorthIt reports whether, without this key, its two relations would meet in many pairs.
func (s *selection) isWorthIt(key *typing.Comparison) bool {
	left, right := graph.Lookup{Relation: key.Left.Relation}, graph.Lookup{Relation: key.Right.Relation}
	for _, other := range s.keys {
		a, b := other.Left, other.Right
		if a.Relation == right.Relation {
			a, b = b, a
		}
		if a.Relation == left.Relation && b.Relation == right.Relation {
			left.Keys, right.Keys = append(left.Keys, a.OrNull()), append(right.Keys, b.OrNull())
		}
	}
	leftClass, rightClass := s.connected.Add(left.Relation), s.connected.Add(right.Relation)
	if leftClass == rightClass && len(left.Keys) == 0 {
		return false // they meet through other tables
	}
	return s.chooser.ComparesManyPairs(s.block, left, right)
}
