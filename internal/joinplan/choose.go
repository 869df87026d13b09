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
	largeRows     = 100_000
	// bytesPerValue is the least that a fed value takes, with its share of an index.
	bytesPerValue = 16
)

// screen refuses what the text alone shows to be no gain, before any round is spent on it.
func (p *planner) screen(node *ast.Node) {
	tables, equalities, factors := 0, 0, 1
	count := func(condition *ast.Node) {
		for _, conjunct := range condition.Conjuncts() {
			reads := func(side string) bool {
				return conjunct.Get(side).Contains(func(n *ast.Node) bool { return n.Class() == ast.ClassColumn })
			}
			if subquery, _ := membership(conjunct); subquery != nil {
				equalities += 2
			} else if reads("left") && reads("right") && (conjunct.Type() == ast.Equal || conjunct.Type() == ast.NotDistinct) {
				equalities++
			}
		}
	}
	var visit func(table *ast.Node)
	visit = func(table *ast.Node) {
		if body := p.inlinable(table); body != nil {
			count(body.Where())
			visit(body.From())
		} else if !table.IsTable(ast.TableJoin) {
			tables++
		} else {
			count(table.Get("condition"))
			equalities += len(table.List("using_columns"))
			if table.Text("ref_type") == "NATURAL" {
				equalities += 2
			}
			if role := roles[table.Text("join_type")]; role == wcojop.Inner || role == wcojop.Optional {
				factors++
			}
			visit(table.Get("left"))
			visit(table.Get("right"))
		}
	}
	count(node.Where())
	visit(node.From())
	switch {
	case factors < 2:
		refuse(noGrowth)
	case !summarizes(node) && (equalities < tables || p.size(node, true) < 3):
		refuse(listsAcyclic)
	case summarizes(node) && node == p.survey.Query:
		for _, table := range appendTables(nil, node.From()) {
			p.estimates.Rows(table) // to share the first round
		}
	}
}

// checkShape refuses a join that gains nothing whatever its data. With lists, all its rows are wanted.
func (g *graph) checkShape(lists bool) {
	factors := g.factors()
	leftToDuckDB := len(g.residuals) + len(g.absorbed) + len(g.unresolved) + len(g.relations) - len(g.atoms())
	switch {
	case len(factors) < 2:
		refuse(noGrowth)
	case len(g.spread(factors[0])) < len(factors) && leftToDuckDB+len(g.comparisons) > 0:
		refuse("equalities do not connect all its tables")
	case lists && !g.cyclic():
		refuse(listsAcyclic)
	}
}

// lists reports whether the operator would return about a row for each row of the join.
func (j *join) lists() bool {
	return j.form == wcojop.Rows || j.form == wcojop.Partial && all(j.factors(), func(r *relation) bool {
		return slices.ContainsFunc(j.outputs, func(f field) bool { return f.relation == r })
	})
}

// mayList guesses what join.lists will say: an aggregate over all the tables at once needs each row.
func (b *block) mayList() bool {
	lists := !summarizes(b.node)
	walkResults(b.node, func(n *ast.Node) bool {
		if isAggregate(n) && len(b.relationsOf(b.scope.resolve(n.With("filter", nil)))) == len(b.factors()) {
			lists = true
		}
		return !lists
	})
	return lists
}

// justify returns why auto gives a sketched join to quiver, or raises why it does not.
func (g *graph) justify() string {
	g.checkShape(g.mayList())
	if slices.ContainsFunc(g.unresolved, g.readsOuterColumn) {
		refuse("it refers to a column of an enclosing query")
	}
	factors, cyclic := g.factors(), g.cyclic()
	// From few rows, a short join cannot grow beyond its tables, of which DuckDB reads little.
	short := len(factors) == 2 || len(factors) == 3 && cyclic
	if short && slices.ContainsFunc(factors, g.anchored) {
		refuse(selective)
	}
	rows := map[*relation]estimate.Count{}
	for _, r := range factors {
		rows[r] = g.estimates.Rows(r.table)
	}
	if !g.joinsItself() {
		g.checkGrowth(rows, cyclic)
	}
	if short {
		g.checkSelectivity(rows)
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
	return slices.ContainsFunc(r.filters, func(condition value) bool {
		f, ok := g.pinned(condition)
		return ok && slices.ContainsFunc(g.terms, func(t term) bool {
			key, plain := g.plainField(t.node)
			// A column that all the aliases pin is a label, such as a kind of edge.
			return plain && key.position == f.position && t.relation != r && g.survey.SameSource(r.table, t.relation.table) &&
				slices.ContainsFunc(g.factors(), func(other *relation) bool { return len(other.filters) == 0 })
		})
	})
}

// plainScan returns a relation's filtered rows for an estimate, or nil if it is not of a leaf.
func (g *graph) plainScan(r *relation, list ...*ast.Node) *ast.Node {
	if !g.survey.IsLeaf(r.table) {
		return nil
	}
	var conditions []*ast.Node
	for _, condition := range r.filters {
		if !condition.node.Contains((*ast.Node).IsQuery) {
			conditions = append(conditions, condition.guarded())
		}
	}
	return g.unaliased(r, ast.Select(nil, list...).WithWhere(conditions...))
}

func (g *graph) checkSelectivity(rows map[*relation]estimate.Count) {
	var asked []estimate.Verdict
	large := false
	for _, r := range g.factors() {
		count, known := rows[r]()
		large = large || count >= largeRows && len(r.filters) == 0
		if known && len(r.filters) > 0 && count > selectiveRows {
			asked = append(asked, g.estimates.Exceeds(g.plainScan(r, ast.Integer(1)), selectiveRows))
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
func (g *graph) joinsItself() bool {
	factors := g.factors()
	return slices.ContainsFunc(factors, func(r *relation) bool {
		return 2*len(filter(factors, func(other *relation) bool { return g.survey.SameSource(r.table, other.table) })) > len(factors)
	})
}

// checkGrowth refuses a join in which, from some table, every other is reached by a key.
func (g *graph) checkGrowth(rows map[*relation]estimate.Count, cyclic bool) {
	var root *relation
	var most int64 = -1
	for _, r := range g.factors() {
		if count, known := rows[r](); known && count > most {
			root, most = r, count
		}
	}
	doubt := root == nil
	// If the largest table is not the one that holds the foreign keys, that one is its first misfit.
	for attempt := 0; attempt < 2 && !doubt; attempt++ {
		steps := g.spread(root)
		if len(steps) < len(g.factors()) {
			return // a cross product
		}
		verdicts := make([]estimate.Verdict, len(steps))
		for i, s := range steps[1:] {
			count, known := rows[s.relation]()
			var keys *ast.Node
			if known {
				keys = g.unaliased(s.relation, ast.Select(nil, s.keys...).WithDistinct())
			}
			verdicts[i] = g.estimates.Exceeds(keys, int64(keyShare*float64(count)))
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
	if doubt && !cyclic && !g.repeatsTable() {
		refuse("it has no cycle, and nothing shows that it grows")
	}
}

func (g *graph) repeatsTable() bool {
	return slices.ContainsFunc(g.factors(), func(r *relation) bool {
		return len(filter(g.factors(), func(other *relation) bool { return g.survey.SameSource(r.table, other.table) })) > 1
	})
}

// unaliased completes a SELECT over one relation, such that two joins that ask alike ask once.
func (b *block) unaliased(r *relation, query *ast.Node) *ast.Node {
	return b.mapFields(query, func(f field) *ast.Node { return ast.Column("t", f.column().Name) }).WithFrom(r.table.As("t"))
}
