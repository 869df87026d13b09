package joinplan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// field is a column of a relation.
type field struct {
	relation *relation
	position int
}

func (f field) column() binder.Column { return f.relation.rowType.Columns[f.position] }

func (f field) reference(members ...string) *ast.Node {
	return ast.Column(append([]string{f.relation.alias(), f.column().Name}, members...)...)
}

func (f field) value() value {
	return value{relation: f.relation, node: f.reference(), typ: f.column().Type}
}

// value is a resolved expression over one relation.
type value struct {
	relation *relation
	node     *ast.Node
	typ      *column.Type
	fallible bool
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
	at := slices.IndexFunc(r.rowType.Columns, func(c binder.Column) bool { return c.Name == path[1] })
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
