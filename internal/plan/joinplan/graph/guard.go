package graph

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// maxGuards bounds the generated SQL, in which each guard repeats the whole join.
const maxGuards = 8

const failingRows = "quiver_failing"

// Guard raises the errors of one relation's filters and keys.
//
// A value that can fail is fed under TRY, because DuckDB might never have evaluated it on the row in
// question. Its error must not vanish either. A guard finds the rows on which it fails, and
// evaluates it again on those that the rest of the join keeps: there, any plan would have raised the
// error. As a rule no row fails, and the guard costs one more scan of one table.
type Guard struct {
	Relation *block.Relation

	graph  *Graph
	values []*ast.Node
}

// Guards returns a guard for each atom that has a filter, a key or another fed value that can fail.
func (g *Graph) Guards(others []block.Value) []Guard {
	var guards []Guard
	fed := append(seq.Map(g.Terms, func(t Term) block.Value { return t.Value }), others...)
	for _, r := range g.Atoms() {
		guard := Guard{Relation: r, graph: g}
		for _, v := range slices.Concat(g.Filters[r], fed) {
			if v.Relation == r && v.Fallible {
				guard.values = append(guard.values, v.Node)
			}
		}
		if guard.values != nil {
			guards = append(guards, guard)
		}
	}
	if len(guards) > maxGuards {
		fault.Refuse("keys or filters that can raise an error, on more than %d tables", maxGuards)
	}
	return guards
}

// GuardsAreExact reports whether a guard sees everything that can drop a row. A grouping key or
// an argument that can fail may be fed only then, as DuckDB evaluates it on just the rows of the join.
func (g *Graph) GuardsAreExact() bool {
	hasAntiJoin := slices.ContainsFunc(g.Relations, func(r *block.Relation) bool { return r.Role == wcojop.Anti })
	return g.Complete() && !hasAntiJoin && seq.All(g.Residuals, g.readsOnlyInnerRelations) && len(g.Relations) <= maxGuards
}

func (g *Graph) readsOnlyInnerRelations(c *typing.Condition) bool {
	return seq.All(g.RelationsOf(c.Node), (*block.Relation).IsInner)
}

// Condition returns a condition that is true unless it raises one of the errors.
func (guard Guard) Condition() *ast.Node {
	g, suspect := guard.graph, guard.Relation
	failing := g.unrejected(suspect, Fails(guard.values...))

	// With no failing row, no other table is read.
	anyFailing := ast.Exists(ast.Select(ast.Table(failingRows), ast.Integer(1)))
	from := ast.Table(failingRows).As(suspect.Alias())
	for _, r := range g.Atoms() {
		if r != suspect && r.Role.Required() {
			from = ast.CommaJoin(from, ast.Derived(g.unrejected(r, anyFailing)).As(r.Alias()))
		}
	}
	raise := ast.Select(from, ast.Builtin("max", hashOf(guard.values))).WithWhere(g.lenientConditions(suspect)...).
		WithCTEs(ast.NewCTE(failingRows, failing, ast.MaterializeAlways))
	return ast.Compare(ast.Distinct, ast.Scalar(raise), ast.Integer(0))
}

// lenientConditions returns the conditions between a relation and the required ones, in a form that
// also holds where they raise an error.
func (g *Graph) lenientConditions(suspect *block.Relation) []*ast.Node {
	var conditions []*ast.Node
	present := func(v block.Value) bool { return v.Relation == suspect || v.Relation.Role.Required() }
	for _, c := range g.predicates {
		if present(c.Left) && present(c.Right) {
			conditions = append(conditions, orFails(ast.Compare(c.Operator, c.Left.OrNull(), c.Right.OrNull()), c.Left, c.Right))
		}
	}
	for _, r := range g.Atoms() {
		for _, c := range g.On[r] {
			if r == suspect || r.Role.Required() {
				conditions = append(conditions, lenient(block.Value{Node: c.Node, Fallible: c.Fallible}))
			}
		}
	}
	for _, c := range slices.Concat(g.DeferredConditions, g.Residuals) {
		if !c.Volatile && g.readsOnlyInnerRelations(c) {
			conditions = append(conditions, lenient(block.Value{Node: c.Node, Fallible: c.Fallible}))
		}
	}
	return conditions
}

// unrejected selects the rows of a relation that meet a condition, and for which no filter is false.
func (g *Graph) unrejected(r *block.Relation, condition *ast.Node) *ast.Node {
	filters := seq.Map(g.Filters[r], func(filter block.Value) *ast.Node { return g.Rewritten(lenient(filter)) })
	return ast.Select(g.Source(r), everything(r)...).WithWhere(append(filters, condition)...)
}

// lenient returns a condition in a form that also holds where it raises an error.
func lenient(condition block.Value) *ast.Node { return orFails(condition.OrNull(), condition) }

// orFails returns a condition that also holds where one of the values raises an error.
func orFails(condition *ast.Node, values ...block.Value) *ast.Node {
	alternatives := []*ast.Node{condition}
	for _, v := range values {
		if v.Fallible {
			alternatives = append(alternatives, Fails(v.Node))
		}
	}
	return ast.Or(alternatives...)
}

// everything returns a select list of all the columns of a relation, of which * lacks rowid.
func everything(r *block.Relation) []*ast.Node {
	last := block.Field{Relation: r, Position: len(r.RowType.Columns) - 1}
	if last.Column().Origin == 0 {
		return []*ast.Node{ast.Star(), last.Reference()}
	}
	return []*ast.Node{ast.Star()}
}

// Fails returns the condition that one of the expressions raises an error. A hash is never NULL.
func Fails(expressions ...*ast.Node) *ast.Node {
	return ast.Operator(ast.IsNull, ast.Operator(ast.Try, hashOf(expressions)))
}

// hashOf evaluates all the expressions. They form a row, as hash refuses to mix collations.
func hashOf(expressions []*ast.Node) *ast.Node {
	return ast.Builtin("hash", ast.Builtin("row", expressions...))
}
