package joinplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/ast"
	"github.com/quiver-duckdb/quiver/internal/estimate"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// The operator wins where a binary plan builds more rows than it needs: in a cycle, and under an
// aggregate over a many-to-many join. The shape of the query settles most cases, and DuckDB's
// estimates the rest. None of this bears on the result.

const listsAcyclic = "it has no cycle and all its rows are wanted, so a binary plan wastes nothing"

const (
	// keyShare is the least ratio of distinct values to rows at which columns are taken for a key.
	// DuckDB's estimates can be a third off.
	keyShare = 0.6
	// A filter is selective if it leaves at most selectiveRows, of a table with largeRows or more.
	selectiveRows = 1000
	largeRows     = 100_000
	// bytesPerValue is the least that a fed value takes, with its share of an index.
	bytesPerValue = 16
)

// screen refuses what auto can tell from the text alone, and queues what it wants of the first round.
func (p *planner) screen(node *ast.Node, inline, forced bool) {
	if !forced && !summarizes(node) && p.size(node, inline) < 3 {
		refuse(listsAcyclic)
	}
	p.askRepeats(node)
}

// askSizes lets the sizes of the tables share the round that plans the block.
func (b *block) askSizes() {
	for _, r := range b.relations {
		b.estimates.Rows(r.table)
	}
}

// mayBeCyclic reports whether the equalities, before they are bound, link the relations in a ring.
func (b *block) mayBeCyclic() bool {
	conditions := slices.Clone(b.conditions)
	for _, r := range b.relations {
		conditions = append(conditions, r.on...)
	}
	part := make([]int, len(b.relations))
	for i := range part {
		part[i] = i
	}
	linked := map[[2]int]bool{}
	for _, c := range conditions {
		read := b.relationsOf(c.node)
		if len(read) != 2 || c.node.Type() != ast.Equal && c.node.Type() != ast.NotDistinct {
			continue
		}
		pair := [2]int{min(read[0].index, read[1].index), max(read[0].index, read[1].index)}
		kept, merged := part[pair[0]], part[pair[1]]
		if kept == merged && !linked[pair] {
			return true
		}
		linked[pair] = true
		for i := range part {
			if part[i] == merged {
				part[i] = kept
			}
		}
	}
	return false
}

func (g *graph) variablesOf(r *relation) []int {
	var variables []int
	for _, t := range g.termsOf(r) {
		variables = append(variables, t.variable)
	}
	return variables
}

// cyclic reports whether the atoms that a row must match cannot be taken away one by one, each
// sharing with the others no more than some single one of them holds.
func (g *graph) cyclic() bool {
	var edges [][]int
	for _, r := range g.atoms() {
		if r.inner() || r.role == wcojop.Semi {
			edges = append(edges, g.variablesOf(r))
		}
	}
	for ear := 0; ear < len(edges) && len(edges) > 2; ear++ {
		others := slices.Delete(slices.Clone(edges), ear, ear+1)
		shared := filter(edges[ear], func(variable int) bool {
			return slices.ContainsFunc(others, func(other []int) bool { return slices.Contains(other, variable) })
		})
		if slices.ContainsFunc(others, func(other []int) bool {
			return all(shared, func(variable int) bool { return slices.Contains(other, variable) })
		}) {
			edges, ear = others, -1
		}
	}
	return len(edges) > 2
}

// step is a relation that is reached from others, and the values by which it is.
type step struct {
	relation *relation
	keys     []*ast.Node
}

// spread returns the inner relations that equalities connect to root, the nearest first.
func (g *graph) spread(root *relation) []step {
	steps, known := []step{{relation: root}}, g.variablesOf(root)
	for reached := 0; reached < len(steps); {
		reached = len(steps)
		for _, r := range g.innerRelations() {
			next := step{relation: r}
			for _, t := range g.termsOf(r) {
				if slices.Contains(known, t.variable) {
					next.keys = append(next.keys, t.guarded())
				}
			}
			if next.keys != nil && !slices.ContainsFunc(steps, func(s step) bool { return s.relation == r }) {
				steps = append(steps, next)
			}
		}
		for _, s := range steps[reached:] {
			known = append(known, g.variablesOf(s.relation)...)
		}
	}
	return steps
}

// justify returns why auto gives the join to quiver, or raises why it does not.
func (j *join) justify() string {
	inner, cyclic := j.innerRelations(), j.cyclic()
	unread := slices.ContainsFunc(inner, func(r *relation) bool {
		return !slices.ContainsFunc(j.outputs, func(f field) bool { return f.relation == r })
	})
	leftToDuckDB := len(j.residuals) + len(j.unresolved) + len(j.relations) - len(j.atoms())
	switch {
	case len(inner) < 2:
		refuse("no two tables are joined by an inner join")
	case len(j.spread(inner[0])) < len(inner) && leftToDuckDB+len(j.comparisons) > 0:
		refuse("equalities do not connect all its tables")
	case !cyclic && (j.form == wcojop.Rows || j.form == wcojop.Partial && !unread):
		refuse(listsAcyclic)
	}
	// From few rows, a short join cannot grow beyond its tables, of which DuckDB reads little.
	short := len(inner) == 2 || len(inner) == 3 && cyclic
	if short && slices.ContainsFunc(inner, j.anchored) {
		refuse(selective)
	}

	rows := map[*relation]estimate.Count{}
	for _, r := range inner {
		rows[r] = j.estimates.Rows(r.table)
	}
	if short {
		j.checkSelectivity(rows)
	}
	j.checkMemory()
	if !j.joinsItself() {
		j.checkGrowth(rows, cyclic)
	}
	if cyclic {
		return "it has a cycle"
	}
	return "it aggregates a many-to-many join"
}

const selective = "a filter leaves so few rows that DuckDB reads almost nothing"

// anchored reports whether a relation is pinned on a column by which its table is also joined, as
// an edge is that starts at a given vertex.
func (j *join) anchored(r *relation) bool {
	return slices.ContainsFunc(r.filters, func(condition value) bool {
		f, ok := j.pinned(condition)
		return ok && slices.ContainsFunc(j.terms, func(t term) bool {
			key, plain := j.plainField(t.node)
			// A column that all the aliases pin is a label, such as a kind of edge.
			return plain && key.position == f.position && t.relation != r && j.survey.SameSource(r.table, t.relation.table) &&
				slices.ContainsFunc(j.innerRelations(), func(other *relation) bool { return len(other.filters) == 0 })
		})
	})
}

// plainScan returns a relation's filtered rows for an estimate, or nil if it is not of a leaf.
func (j *join) plainScan(r *relation, list ...*ast.Node) *ast.Node {
	if !j.survey.IsLeaf(r.table) {
		return nil
	}
	var conditions []*ast.Node
	for _, condition := range r.filters {
		if !condition.node.Contains((*ast.Node).IsQuery) {
			conditions = append(conditions, condition.guarded())
		}
	}
	return ast.Select(r.table.As(r.alias()), list...).WithWhere(conditions...)
}

func (j *join) checkSelectivity(rows map[*relation]estimate.Count) {
	var asked []estimate.Verdict
	large := false
	for _, r := range j.innerRelations() {
		count, known := rows[r]()
		large = large || count >= largeRows && len(r.filters) == 0
		if known && len(r.filters) > 0 && count > selectiveRows {
			asked = append(asked, j.estimates.Exceeds(j.plainScan(r, ast.Integer(1)), selectiveRows))
		}
	}
	for _, verdict := range asked {
		if exceeds, known := verdict(); large && known && !exceeds {
			refuse(selective)
		}
	}
}

func (j *join) checkMemory() {
	const tooLarge = "its inputs do not fit in quiver_memory_limit"
	room := j.survey.Host.MemoryLimit()
	for _, f := range j.feeds {
		r, rowBytes := f.relations[0], int64(bytesPerValue*max(len(f.columns), 1))
		count, known := j.estimates.Rows(r.table)()
		switch {
		case known && len(r.filters) == 0:
			if room -= count * rowBytes; room < 0 {
				refuse(tooLarge)
			}
		case known && count*rowBytes > room:
			if exceeds, _ := j.estimates.Exceeds(j.plainScan(r, ast.Integer(1)), room/rowBytes)(); exceeds {
				refuse(tooLarge)
			}
		}
	}
}

// joinsItself reports whether most of the join is of one table with itself, as in a pattern over a
// graph. An estimate would miss the few heavy keys that make such a join grow.
func (j *join) joinsItself() bool {
	inner := j.innerRelations()
	return slices.ContainsFunc(inner, func(r *relation) bool {
		return 2*len(filter(inner, func(other *relation) bool { return j.survey.SameSource(r.table, other.table) })) > len(inner)
	})
}

// checkGrowth refuses a join in which, from some table, every other is reached by a key.
func (j *join) checkGrowth(rows map[*relation]estimate.Count, cyclic bool) {
	var root *relation
	var most int64 = -1
	for _, r := range j.innerRelations() {
		if count, known := rows[r](); known && count > most {
			root, most = r, count
		}
	}
	doubt := root == nil
	// If the largest table is not the one that holds the foreign keys, that one is its first misfit.
	for attempt := 0; attempt < 2 && !doubt; attempt++ {
		steps := j.spread(root)
		if len(steps) < len(j.innerRelations()) {
			return // a cross product
		}
		verdicts := make([]estimate.Verdict, len(steps))
		for i, s := range steps[1:] {
			count, known := rows[s.relation]()
			var keys *ast.Node
			if known {
				keys = ast.Select(s.relation.table.As(s.relation.alias()), s.keys...).WithDistinct()
			}
			verdicts[i] = j.estimates.Exceeds(keys, int64(keyShare*float64(count)))
		}
		var misfits []*relation
		for i, s := range steps[1:] {
			isKey, known := verdicts[i]()
			if doubt = doubt || !known; known && !isKey {
				misfits = append(misfits, s.relation)
			}
		}
		if len(misfits) == 0 && !doubt {
			refuse("each table is joined by a key, so the join does not grow")
		}
		if len(misfits) > 0 {
			root, doubt = misfits[0], false
		}
		if len(misfits) > 1 {
			return
		}
	}
	if doubt && !cyclic && !j.repeatsTable() {
		refuse("it has no cycle, and nothing shows that it grows")
	}
}

func (j *join) repeatsTable() bool {
	return slices.ContainsFunc(j.innerRelations(), func(r *relation) bool {
		return len(filter(j.innerRelations(), func(other *relation) bool { return j.survey.SameSource(r.table, other.table) })) > 1
	})
}
