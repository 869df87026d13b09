package block

import (
	"slices"
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

const computedName = "quiver_computed"

// Field is a column of a relation: one of its table's, or one from Block.AddComputed.
type Field struct {
	Relation *Relation
	Position int
}

// Column returns the field's name and type.
func (f Field) Column() binder.Column {
	if stored := f.Relation.RowType.Columns; f.Position < len(stored) {
		return stored[f.Position]
	}
	return binder.Column{Name: computedName, Type: f.Value().Type}
}

// Reference returns a resolved reference to a column of the table, or to members of it.
func (f Field) Reference(members ...string) *ast.Node {
	return ast.Column(append([]string{f.Relation.Alias(), f.Column().Name}, members...)...)
}

// Value returns the expression that gives the field.
func (f Field) Value() Value {
	stored := f.Relation.RowType.Columns
	if f.Position >= len(stored) {
		return f.Relation.computed[f.Position-len(stored)]
	}
	return Value{Relation: f.Relation, Node: f.Reference(), Type: stored[f.Position].Type}
}

// Value is a resolved expression over one relation.
type Value struct {
	Relation *Relation
	Node     *ast.Node
	Type     *column.Type
	// Fallible says that it may raise an error on some rows.
	Fallible bool
}

// Same reports whether two values are the same expression over the same relation.
func (v Value) Same(other Value) bool {
	return v.Relation == other.Relation && v.Node.Equal(other.Node)
}

// OrNull returns the expression in a form that yields NULL where it would raise an error.
func (v Value) OrNull() *ast.Node {
	if v.Fallible {
		return ast.Operator(ast.Try, v.Node)
	}
	return v.Node
}

// FieldAt returns the field that a node of a resolved expression reads, and the members it picks.
func (b *Block) FieldAt(n *ast.Node) (f Field, members []string, ok bool) {
	path := n.ColumnPath()
	if len(path) < 2 {
		return Field{}, nil, false
	}
	number, generated := strings.CutPrefix(path[0], relationPrefix)
	index, err := strconv.Atoi(number)
	if !generated || err != nil || index < 0 || index >= len(b.Relations) {
		return Field{}, nil, false
	}
	r := b.Relations[index]
	at := slices.IndexFunc(r.RowType.Columns, func(c binder.Column) bool { return c.Name == path[1] })
	return Field{r, at}, path[2:], at >= 0
}

// PlainField returns the field that a resolved expression is nothing but a reference to.
func (b *Block) PlainField(n *ast.Node) (Field, bool) {
	f, members, ok := b.FieldAt(n)
	return f, ok && len(members) == 0
}

// FieldsOf returns the fields that a resolved expression reads.
func (b *Block) FieldsOf(expression *ast.Node) []Field {
	var read []Field
	expression.Walk(func(n *ast.Node) bool {
		if f, _, ok := b.FieldAt(n); ok {
			seq.Add(&read, f)
		}
		return true
	})
	return read
}

// RelationsOf returns the relations that a resolved expression reads.
func (b *Block) RelationsOf(expression *ast.Node) []*Relation {
	var read []*Relation
	for _, f := range b.FieldsOf(expression) {
		seq.Add(&read, f.Relation)
	}
	return read
}

// SoleRelation returns the relation that a resolved expression reads, or nil unless there is just one.
func (b *Block) SoleRelation(expression *ast.Node) *Relation {
	if read := b.RelationsOf(expression); len(read) == 1 {
		return read[0]
	}
	return nil
}

// MapFields returns a resolved expression with another column in the place of each field.
func (b *Block) MapFields(expression *ast.Node, replace func(Field) *ast.Node) *ast.Node {
	return expression.Rewrite(func(n *ast.Node) *ast.Node {
		f, members, ok := b.FieldAt(n)
		if !ok {
			return nil
		}
		return ast.Column(append(replace(f).Path(), members...)...).As(n.Alias())
	})
}

// Rebased returns a resolved expression as it reads another use of the same table.
func (b *Block) Rebased(expression *ast.Node, onto *Relation) *ast.Node {
	return b.MapFields(expression, func(f Field) *ast.Node { return Field{onto, f.Position}.Reference() })
}

// FieldNamed returns the field with a dotted name, which may be that of a table in a merged subquery.
func (b *Block) FieldNamed(path []string) (Field, bool) {
	if e := b.Scope.Plain(ast.Column(path...)); e != nil {
		return e.Field, true
	}
	for _, r := range b.Relations {
		if len(path) != 2 || !ast.SameName(r.Name, path[0]) {
			continue
		}
		if at := slices.IndexFunc(r.RowType.Columns, columnNamed(path[1])); at >= 0 {
			return Field{r, at}, true
		}
	}
	return Field{}, false
}
