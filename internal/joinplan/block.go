package joinplan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/ast"
	"github.com/quiver-duckdb/quiver/internal/binder"
	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/fault"
	"github.com/quiver-duckdb/quiver/internal/survey"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// relationPrefix, with a number, is the alias of a relation in generated SQL.
const relationPrefix = "quiver_relation_"

// block is the FROM and WHERE of one SELECT, flattened into relations and conditions.
//
// A resolved expression names each column by its relation's generated alias, so it is valid SQL
// wherever the relations stand under those aliases.
type block struct {
	*planner
	node      *ast.Node
	scope     *scope
	relations []*relation
	// conditions must hold of every row. Those that attach a relation of another role are its own.
	conditions []*condition
	// unresolved are the conjuncts of WHERE that stay there as they were written.
	unresolved []*ast.Node
	// bodies are the SELECT nodes whose joins have become part of this one.
	bodies []*ast.Node
}

// relation is one use of a table, view, CTE or subquery.
type relation struct {
	index int
	// name is the user's, for messages.
	name  string
	table *ast.Node
	shape *binder.Shape
	role  wcojop.Role
	on    []*condition
	// deferred says that DuckDB joins the relation to the operator's result, as its conditions are
	// beyond what an atom can have.
	deferred bool
	// lateral says that its ON condition reads a table from outside its own join.
	lateral bool
	// filters select the rows that are fed.
	filters []value
}

// field is a column of a relation.
type field struct {
	relation *relation
	position int
}

// value is a resolved expression over one relation.
type value struct {
	relation *relation
	node     *ast.Node
	typ      *column.Type
	fallible bool
}

// condition is a resolved conjunct.
type condition struct {
	node *ast.Node
	// outermost says that it was written in the block's own WHERE.
	outermost bool
	// hasSubquery says that it compares a field with a closed subquery, in a way that cannot fail.
	hasSubquery bool

	// Binding finds out the rest. A link compares a value of one relation with one of another.
	volatile bool
	fallible bool
	link     *link
	filter   *value
	formula  formula
}

// link is a comparison in which both sides have been brought to one type without a collation.
type link struct {
	comparison  string
	left, right value
}

func (l *link) equates() bool { return l.comparison == ast.Equal || l.comparison == ast.NotDistinct }

func (r *relation) alias() string { return relationPrefix + strconv.Itoa(r.index) }

func (r *relation) inner() bool { return r.role == wcojop.Inner }

// required reports whether a row of the join needs a match in the relation.
func (r *relation) required() bool { return r.inner() || r.role == wcojop.Semi }

func (f field) column() binder.Column { return f.relation.shape.Columns[f.position] }

func (f field) reference(members ...string) *ast.Node {
	return ast.Column(append([]string{f.relation.alias(), f.column().Name}, members...)...)
}

func (f field) value() value {
	return value{relation: f.relation, node: f.reference(), typ: f.column().Type}
}

func (v value) same(other value) bool {
	return v.relation == other.relation && v.node.Equal(other.node)
}

// guarded returns the expression in a form that yields NULL where it would raise an error.
func (v value) guarded() *ast.Node {
	if v.fallible {
		return ast.Operator(ast.Try, v.node)
	}
	return v.node
}

// fieldAt returns the field that a node of a resolved expression reads, and the members it picks.
func (b *block) fieldAt(n *ast.Node) (f field, members []string, ok bool) {
	if n.Class() != ast.ClassColumn {
		return field{}, nil, false
	}
	path := n.Path()
	if len(path) < 2 {
		return field{}, nil, false
	}
	number, generated := strings.CutPrefix(path[0], relationPrefix)
	index, err := strconv.Atoi(number)
	if !generated || err != nil || index < 0 || index >= len(b.relations) {
		return field{}, nil, false
	}
	r := b.relations[index]
	at := slices.IndexFunc(r.shape.Columns, func(c binder.Column) bool { return c.Name == path[1] })
	return field{r, at}, path[2:], at >= 0
}

// plainField returns the field that a resolved expression is nothing but a reference to.
func (b *block) plainField(n *ast.Node) (field, bool) {
	f, members, ok := b.fieldAt(n)
	return f, ok && len(members) == 0
}

// relationsOf returns the relations that a resolved expression reads.
func (b *block) relationsOf(expression *ast.Node) []*relation {
	var read []*relation
	expression.Walk(func(n *ast.Node) bool {
		if f, _, ok := b.fieldAt(n); ok && !slices.Contains(read, f.relation) {
			read = append(read, f.relation)
		}
		return true
	})
	return read
}

// soleRelation returns the relation that a resolved expression reads, or nil unless there is just one.
func (b *block) soleRelation(expression *ast.Node) *relation {
	if read := b.relationsOf(expression); len(read) == 1 {
		return read[0]
	}
	return nil
}

// mapFields returns a resolved expression with another column in the place of each field.
func (b *block) mapFields(expression *ast.Node, replace func(field) *ast.Node) *ast.Node {
	return expression.Rewrite(func(n *ast.Node) *ast.Node {
		f, members, ok := b.fieldAt(n)
		if !ok {
			return nil
		}
		return ast.Column(append(replace(f).Path(), members...)...).As(n.Alias())
	})
}

// rebased returns a resolved expression as it reads another use of the same table.
func (b *block) rebased(expression *ast.Node, onto *relation) *ast.Node {
	return b.mapFields(expression, func(f field) *ast.Node { return field{onto, f.position}.reference() })
}

func (b *block) allConditions() []*condition {
	conditions := slices.Clone(b.conditions)
	for _, r := range b.relations {
		conditions = append(conditions, r.on...)
	}
	return conditions
}

// atoms returns the relations that the operator joins.
func (b *block) atoms() []*relation {
	return filter(b.relations, func(r *relation) bool { return !r.deferred })
}

func (b *block) innerRelations() []*relation { return filter(b.relations, (*relation).inner) }

// factors returns the atoms that can multiply the rows of the join.
func (b *block) factors() []*relation {
	return filter(b.atoms(), func(r *relation) bool { return r.inner() || r.role == wcojop.Optional })
}

// addRelation returns the scope of a table reference that is read as a whole.
func (b *block) addRelation(table *ast.Node, role wcojop.Role) (*relation, *scope) {
	if len(b.relations) == wcojop.MaxAtoms {
		refuse("a join of more than %d tables", wcojop.MaxAtoms)
	}
	shape, err := b.survey.Shape(table)()
	fault.Check(err)
	r := &relation{index: len(b.relations), name: survey.Alias(table), table: table, shape: shape, role: role}
	entries := make([]*entry, len(shape.Columns))
	for i, c := range shape.Columns {
		entries[i] = &entry{r.name, c.Name, field{r, i}}
	}
	if r.name == "" {
		r.name = "subquery " + strconv.Itoa(r.index+1)
	}
	b.relations = append(b.relations, r)
	return r, tableScope(entries)
}

// refuse gives up on a join, and names the construct in the way.
func refuse(format string, args ...any) { fault.Check(fault.Unsupported(format, args...)) }
