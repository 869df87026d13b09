package joinplan

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/estimate"
)

// The operator wins where a binary plan builds more rows than it needs: in a cycle, and under an
// aggregate over a many-to-many join. The shape of the query settles most cases, and DuckDB's
// estimates the rest. None of this bears on the result.

const (
	listsAcyclic = "it has no cycle and all its rows are wanted, so a binary plan wastes nothing"
	noGrowth     = "it only filters one table by others"
	selective    = "a filter leaves so few rows that DuckDB reads almost nothing"
)

const (
	// keyShare is the least ratio of distinct values to rows at which columns are taken for a key.
	// DuckDB's estimates can be a third off.
	keyShare = 0.6
	// A filter is selective if it leaves at most selectiveRows, of a table with largeRows or more.
	selectiveRows = 1000
	// A longer join needs a filter that leaves at most anchorRows.
	anchorRows = 10
	largeRows  = 100_000
	// skewMargin allows for values that have more rows than the average.
	skewMargin = 10
)

// checkShape refuses a join that gains nothing whatever its data. With lists, all its rows are wanted.
func (g *graph) checkShape(lists bool) {
	factors := g.factors()
	leftToDuckDB := len(g.residuals) + len(g.absorbed) + len(g.unresolved) + len(g.relations) - len(g.atoms())
	leftToDuckDB += len(g.node.Get("having").Conjuncts()) // which DuckDB may turn into a join condition
	switch {
	case len(factors) < 2:
		fault.Refuse(noGrowth)
	case len(g.spread(factors[0])) < len(factors) && leftToDuckDB+len(g.comparisons) > 0:
		fault.Refuse("equalities do not connect all its tables")
	case lists && !g.cyclic():
		fault.Refuse(listsAcyclic)
	}
}

// justify returns why auto gives a sketched join to quiver, or raises why it does not.
func (g *graph) justify() string {
	g.checkShape(g.mayList())
	if slices.ContainsFunc(g.unresolved, g.readsOuterColumn) {
		fault.Refuse("it refers to a column of an enclosing query")
	}
	factors, cyclic := g.factors(), g.cyclic()
	rows := map[*relation]estimate.Count{}
	for _, r := range factors {
		rows[r] = g.estimates.Rows(r.table)
	}
	// From few rows, a short join cannot grow beyond its tables, of which DuckDB reads little.
	short := len(factors) == 2 || len(factors) == 3 && cyclic
	anchored := slices.ContainsFunc(factors, g.anchored)
	if anchored && short {
		fault.Refuse(selective)
	}
	if !g.joinsItself() {
		g.checkGrowth(rows, cyclic)
	}
	if short && g.leavesAtMost(selectiveRows, rows) || !short && (anchored || g.leavesAtMost(anchorRows, rows)) && g.fansOutSlowly(rows, cyclic) {
		fault.Refuse(selective)
	}
	if cyclic {
		return "it has a cycle"
	}
	return "it aggregates a many-to-many join"
}

// readsOuterColumn guesses whether a conjunct compares a column with one of an enclosing query.
func (b *block) readsOuterColumn(conjunct *ast.Node) bool {
	return conjunct.Type() == ast.Equal && slices.ContainsFunc([]*ast.Node{conjunct.Get("left"), conjunct.Get("right")}, func(side *ast.Node) bool {
		return side.Class() == ast.ClassColumn && b.scope.resolve(side) == nil && !b.isAlias(side.Name())
	})
}

// anchored reports whether a relation is pinned on a column by which its table is also joined, as
// an edge is that starts at a given vertex.
func (g *graph) anchored(r *relation) bool {
	return slices.ContainsFunc(g.terms, func(t term) bool {
		key, plain := g.plainField(t.node)
		pins := func(other *relation) bool {
			return slices.ContainsFunc(other.filters, func(condition value) bool {
				f, ok := g.pinned(condition)
				return ok && f.position == key.position
			})
		}
		// A column that all the aliases pin is a label, such as a kind of edge.
		return plain && t.relation != r && g.resolver.SameSource(r.table, t.relation.table) && pins(r) && !all(g.aliasesOf(r), pins)
	})
}

// aliasesOf returns the factors that read the same table as a relation.
func (g *graph) aliasesOf(r *relation) []*relation {
	return filter(g.factors(), func(other *relation) bool { return g.resolver.SameSource(r.table, other.table) })
}

// scan returns a relation's filtered rows, for an estimate.
func (g *graph) scan(r *relation) *ast.Node {
	var conditions []*ast.Node
	for _, condition := range r.filters {
		if !condition.node.Contains((*ast.Node).IsQuery) {
			conditions = append(conditions, condition.guarded())
		}
	}
	return g.unaliased(r, ast.Select(nil, ast.Integer(1)).WithWhere(conditions...))
}

// leavesAtMost reports whether a filter leaves few rows of one table, while another is large.
func (g *graph) leavesAtMost(few int64, rows map[*relation]estimate.Count) bool {
	if !slices.ContainsFunc(g.factors(), func(r *relation) bool { return len(r.filters) > 0 }) ||
		!slices.ContainsFunc(g.factors(), func(r *relation) bool {
			count, _ := rows[r]()
			return count >= largeRows && len(r.filters) == 0
		}) {
		return false
	}
	var asked []estimate.Verdict
	for _, r := range g.innerRelations() {
		if count, _ := rows[r](); len(r.filters) > 0 && count > selectiveRows {
			asked = append(asked, g.estimates.Exceeds(g.scan(r), few))
		}
	}
	return slices.ContainsFunc(asked, func(verdict estimate.Verdict) bool {
		exceeds, known := verdict()
		return known && !exceeds
	})
}

// fansOutSlowly reports whether a join that starts from one value, and multiplies at each further
// variable by the rows that the largest table has for a value, stays well below that table's size.
func (g *graph) fansOutSlowly(rows map[*relation]estimate.Count, cyclic bool) bool {
	largest, count := g.largest(rows)
	if count < largeRows || len(g.termsOf(largest)) == 0 {
		return false
	}
	steps := min(g.variables+1, len(g.factors()))
	if cyclic {
		steps = min(g.variables, len(g.factors())) - 1
	}
	fanOut := math.Pow(float64(count)/skewMargin, 1/float64(steps))
	slow, _ := g.hasValues(step{largest, []*ast.Node{g.termsOf(largest)[0].node}}, float64(count)/fanOut)()
	return slow
}

// largest returns the factor with the most rows, or nil if no size is known.
func (g *graph) largest(rows map[*relation]estimate.Count) (largest *relation, most int64) {
	for _, r := range g.factors() {
		if count, known := rows[r](); known && (largest == nil || count > most) {
			largest, most = r, count
		}
	}
	return largest, most
}

// hasValues asks whether the keys of a step have more than so many distinct values in its table.
func (g *graph) hasValues(s step, values float64) estimate.Verdict {
	return g.estimates.Exceeds(g.unaliased(s.relation, ast.Select(nil, s.keys...).WithDistinct()), int64(values))
}

// joinsItself reports whether most of the join is of one table with itself, as in a pattern over a
// graph. An estimate would miss the few heavy keys that make such a join grow.
func (g *graph) joinsItself() bool {
	return slices.ContainsFunc(g.factors(), func(r *relation) bool { return 2*len(g.aliasesOf(r)) > len(g.factors()) })
}

// checkGrowth refuses a join in which, from some table, every other is reached by a key.
func (g *graph) checkGrowth(rows map[*relation]estimate.Count, cyclic bool) {
	root, _ := g.largest(rows)
	doubt := root == nil
	// If the largest table is not the one that holds the foreign keys, that one is its first misfit.
	for attempt := 0; attempt < 2 && !doubt; attempt++ {
		steps := g.spread(root)
		if len(steps) < len(g.factors()) {
			return // a cross product
		}
		verdicts := make([]estimate.Verdict, len(steps))
		for i, s := range steps[1:] {
			verdicts[i] = estimate.Unknown
			if count, known := rows[s.relation](); known {
				verdicts[i] = g.hasValues(s, keyShare*float64(count))
			}
		}
		var misfits []*relation
		for i, s := range steps[1:] {
			isKey, known := verdicts[i]()
			if doubt = doubt || !known; known && !isKey {
				misfits = append(misfits, s.relation)
			}
		}
		if len(misfits) == 0 && !doubt {
			fault.Refuse("each table is joined by a key, so the join does not grow")
		}
		if len(misfits) > 0 {
			root, doubt = misfits[0], false
		}
		if len(misfits) > 1 {
			return
		}
	}
	repeated := func(r *relation) bool { return len(g.aliasesOf(r)) > 1 }
	if doubt && !cyclic && !slices.ContainsFunc(g.factors(), repeated) {
		fault.Refuse("it has no cycle, and nothing shows that it grows")
	}
}

// unaliased completes a SELECT over one relation, such that two joins that ask alike ask once.
func (b *block) unaliased(r *relation, query *ast.Node) *ast.Node {
	return b.mapFields(query, func(f field) *ast.Node { return ast.Column("t", f.column().Name) }).WithFrom(r.table.As("t"))
}
