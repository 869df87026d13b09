package joinplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// maxGuards bounds the generated SQL, in which each guard repeats the whole join.
const maxGuards = 8

const failingRows = "quiver_failing"

// A filter or key that can fail is fed under TRY, because DuckDB might never have evaluated it on
// the row in question. Its error must not vanish either. A guard finds the rows on which it fails,
// and evaluates it again on those that the rest of the join keeps: there, any plan would have
// raised the error. As a rule no row fails, and the guard costs one more scan of one table.

// fallibleValues returns the filters and keys of a relation that can fail.
func (g *graph) fallibleValues(r *relation) []value {
	values := slices.Clone(r.filters)
	for _, t := range g.termsOf(r) {
		values = append(values, t.value)
	}
	return filter(values, func(v value) bool { return v.fallible })
}

func (g *graph) guardedRelations() []*relation {
	guarded := filter(g.atoms(), func(r *relation) bool { return len(g.fallibleValues(r)) > 0 })
	if len(guarded) > maxGuards {
		fault.Refuse("keys or filters that can raise an error, on more than %d tables", maxGuards)
	}
	return guarded
}

// guard returns a condition that is true unless it raises the error of one of the relation's values.
func (g *graph) guard(suspect *relation) *ast.Node {
	var evaluated []*ast.Node
	for _, v := range g.fallibleValues(suspect) {
		evaluated = append(evaluated, v.node)
	}
	failing := g.unrejected(suspect, fails(evaluated...))

	// With no failing row, no other table is read.
	anyFailing := ast.Exists(ast.Select(ast.Table(failingRows), ast.Integer(1)))
	from := ast.Table(failingRows).As(suspect.alias())
	for _, r := range g.atoms() {
		if r != suspect && r.required() {
			from = crossJoin(from, ast.Derived(g.unrejected(r, anyFailing)).As(r.alias()))
		}
	}
	raise := ast.Select(from, ast.Builtin("max", hashOf(evaluated))).WithWhere(g.lenientConditions(suspect)...).
		WithCTEs(ast.NewCTE(failingRows, failing, ast.MaterializeAlways))
	return ast.Compare(ast.Distinct, ast.Scalar(raise), ast.Integer(0))
}

// lenientConditions returns the conditions between a relation and the required ones, in a form that
// also holds where they raise an error.
func (g *graph) lenientConditions(suspect *relation) []*ast.Node {
	var conditions []*ast.Node
	present := func(v value) bool { return v.relation == suspect || v.relation.required() }
	for _, l := range g.links {
		if present(l.left) && present(l.right) {
			conditions = append(conditions, orFails(ast.Compare(l.comparison, l.left.guarded(), l.right.guarded()), l.left, l.right))
		}
	}
	for _, c := range slices.Concat(g.residuals, g.absorbed) {
		if !c.volatile && all(g.relationsOf(c.node), (*relation).inner) {
			conditions = append(conditions, check{c, c.fallible}.forDuckDB())
		}
	}
	return conditions
}

// unrejected selects the rows of a relation that meet a condition, and for which no filter is false.
func (g *graph) unrejected(r *relation, condition *ast.Node) *ast.Node {
	var conditions []*ast.Node
	for _, own := range r.filters {
		conditions = append(conditions, orFails(g.rewrite(own.guarded()), own))
	}
	return ast.Select(g.source(r), everything(r)...).WithWhere(append(conditions, condition)...)
}

// orFails returns a condition that also holds where one of the values raises an error.
func orFails(condition *ast.Node, values ...value) *ast.Node {
	alternatives := []*ast.Node{condition}
	for _, v := range values {
		if v.fallible {
			alternatives = append(alternatives, fails(v.node))
		}
	}
	return ast.Or(alternatives...)
}

// everything returns a select list of all the columns of a relation, of which * lacks rowid.
func everything(r *relation) []*ast.Node {
	if last := (field{r, len(r.rowType.Columns) - 1}); last.column().Origin == 0 {
		return []*ast.Node{ast.Star(), last.reference()}
	}
	return []*ast.Node{ast.Star()}
}

// fails returns the condition that one of the expressions raises an error. A hash is never NULL.
func fails(expressions ...*ast.Node) *ast.Node {
	return ast.Operator(ast.IsNull, ast.Operator(ast.Try, hashOf(expressions)))
}

// hashOf evaluates all the expressions. They form a row, as hash refuses to mix collations.
func hashOf(expressions []*ast.Node) *ast.Node {
	return ast.Builtin("hash", ast.Builtin("row", expressions...))
}
