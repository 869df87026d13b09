package joinplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// graph is the join as the operator sees it: variables, and the values that hold them.
type graph struct {
	*block
	terms       []term
	variables   int
	comparisons []wcojop.Comparison
	// links are the conditions that the terms and comparisons stand for.
	links []*link
	// residuals are the conditions that DuckDB checks on the operator's result.
	residuals []*condition
	// absorbed are those that the operator checks on its rows.
	absorbed []*condition
}

// term says that a value holds a variable.
type term struct {
	value
	variable  int
	keepNulls bool
}

var operators = map[string]wcojop.Operator{
	ast.Less: wcojop.Less, ast.Greater: wcojop.Less, ast.LessOrEqual: wcojop.LessOrEqual,
	ast.GreaterOrEqual: wcojop.LessOrEqual, ast.NotEqual: wcojop.NotEqual,
}

// connect sorts the classified conditions into variables, comparisons, filters and residuals.
func connect(b *block) *graph {
	g := &graph{block: b}
	for _, r := range b.relations {
		r.filters = nil
	}
	var others []*condition
	for _, c := range b.conditions {
		switch l := c.link; {
		case c.filter != nil && c.filter.relation == nil:
			g.addFilter(b.innerRelations()[0], *c.filter)
		case c.filter != nil && c.filter.relation.inner():
			g.addFilter(c.filter.relation, *c.filter)
		case l != nil && l.equates() && l.left.relation.inner() && l.right.relation.inner():
			g.equate(l)
		default:
			others = append(others, c)
		}
	}
	for _, c := range others {
		if c.link == nil || !g.compare(c.link) {
			g.residuals = append(g.residuals, c)
		}
	}
	g.renumber()
	for _, r := range b.relations {
		if !r.inner() {
			r.deferred = !g.attachAtom(r)
		}
	}
	if len(b.atoms()) < 2 {
		fault.Refuse("a %s whose conditions are not all equalities", describeJoin(b.relations))
	}
	if g.variables > wcojop.MaxVariables {
		fault.Refuse("a join on more than %d variables", wcojop.MaxVariables)
	}
	g.spreadConstants()
	return g
}

func describeJoin(relations []*relation) string {
	if slices.ContainsFunc(relations, func(r *relation) bool { return r.role == wcojop.Optional }) {
		return "LEFT JOIN"
	}
	return "semi or anti join"
}

func (g *graph) addFilter(r *relation, condition value) {
	condition.relation = r
	position(&r.filters, condition, condition.same)
}

// variableOf returns the variable of a value of an inner relation, which is new unless it has one.
func (g *graph) variableOf(v value) int {
	at := position(&g.terms, term{v, g.variables, true}, func(t term) bool { return t.same(v) })
	g.variables = max(g.variables, g.terms[at].variable+1)
	return g.terms[at].variable
}

func (g *graph) equate(l *link) {
	kept, merged := g.variableOf(l.left), g.variableOf(l.right)
	keepNulls := l.comparison == ast.NotDistinct
	for i := range g.terms {
		if t := &g.terms[i]; t.variable == merged || t.variable == kept {
			t.variable, keepNulls = kept, keepNulls && t.keepNulls
		}
	}
	if !keepNulls {
		g.dropNulls(kept)
	}
	g.links = append(g.links, l)
}

func (g *graph) dropNulls(variable int) {
	for i := range g.terms {
		if g.terms[i].variable == variable {
			g.terms[i].keepNulls = false
		}
	}
}

// compare reports whether a link has become a comparison. One that can fail is left to DuckDB.
func (g *graph) compare(l *link) bool {
	operator, known := operators[l.comparison]
	usable := func(v value) bool {
		return v.relation.inner() && !v.fallible && !v.typ.Nested() && (v.typ.Ordered() || operator == wcojop.NotEqual)
	}
	if !known || !usable(l.left) || !usable(l.right) {
		return false
	}
	left, right := g.variableOf(l.left), g.variableOf(l.right)
	if left == right {
		return false
	}
	if l.comparison == ast.Greater || l.comparison == ast.GreaterOrEqual {
		left, right = right, left
	}
	g.dropNulls(left)
	g.dropNulls(right)
	g.comparisons = append(g.comparisons, wcojop.Comparison{Left: left, Right: right, Operator: operator})
	g.links = append(g.links, l)
	return true
}

// renumber closes the gaps that merged variables have left.
func (g *graph) renumber() {
	var used []int
	for i := range g.terms {
		g.terms[i].variable = enter(&used, g.terms[i].variable)
	}
	for i := range g.comparisons {
		c := &g.comparisons[i]
		c.Left, c.Right = enter(&used, c.Left), enter(&used, c.Right)
	}
	g.variables = len(used)
}

// attachAtom reports whether a semi, anti or optional relation has become an atom. For that, its
// conditions must be its own filters, and equalities with inner relations.
func (g *graph) attachAtom(r *relation) bool {
	var links []*link
	var filters []value
	for _, c := range r.on {
		switch l := c.link; {
		case c.filter != nil && (c.filter.relation == r || c.filter.relation == nil):
			filters = append(filters, *c.filter)
		case l != nil && l.equates() && l.left.relation == r && l.right.relation.inner():
			links = append(links, l)
		case l != nil && l.equates() && l.right.relation == r && l.left.relation.inner():
			links = append(links, &link{l.comparison, l.right, l.left})
		default:
			return false
		}
	}
	if len(links) == 0 {
		return false
	}
	for _, condition := range filters {
		g.addFilter(r, condition)
	}
	for _, l := range links {
		added := term{l.left, g.variableOf(l.right), l.comparison == ast.NotDistinct}
		at := position(&g.terms, added, func(t term) bool { return t.same(added.value) && t.variable == added.variable })
		g.terms[at].keepNulls = g.terms[at].keepNulls && added.keepNulls
	}
	g.links = append(g.links, links...)
	return true
}

func (g *graph) termsOf(r *relation) []term {
	return filter(g.terms, func(t term) bool { return t.relation == r })
}

// pinned returns the field that a filter holds to one constant or to a list of them.
func (b *block) pinned(condition value) (field, bool) {
	operands := condition.node.List("children")
	switch condition.node.Type() {
	case ast.Equal:
		operands = []*ast.Node{condition.node.Get("left"), condition.node.Get("right")}
		if len(b.relationsOf(operands[0])) == 0 {
			slices.Reverse(operands)
		}
	case ast.In:
	default:
		return field{}, false
	}
	f, plain := b.plainField(operands[0])
	return f, plain && len(b.relationsOf(ast.List(operands[1:]...))) == 0
}

// spreadConstants repeats a filter that pins a variable on all the other fields that hold it.
func (g *graph) spreadConstants() {
	for _, source := range g.terms {
		for _, condition := range source.relation.filters {
			f, ok := g.pinned(condition)
			if !ok || !source.relation.inner() || !source.same(f.value()) || condition.fallible ||
				!source.typ.Exact() || condition.node.Contains((*ast.Node).IsQuery) {
				continue
			}
			for _, target := range g.terms {
				if other, plain := g.plainField(target.node); plain && target.variable == source.variable && target.typ.Equal(source.typ) {
					spread := g.mapFields(condition.node, func(field) *ast.Node { return other.reference() })
					g.addFilter(target.relation, value{node: spread, typ: boolean})
				}
			}
		}
	}
}
