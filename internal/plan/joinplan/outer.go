package joinplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// A LEFT JOIN becomes an inner or an anti join where the conditions above allow it.

// simplifyOuterJoins makes an inner join of each LEFT JOIN whose unmatched rows a condition rejects.
func (b *block) simplifyOuterJoins() {
	for _, r := range slices.Backward(b.relations) {
		rejects := func(c *condition) bool { return b.rejectsNull(c.node, r) }
		if r.role == wcojop.Optional && slices.ContainsFunc(b.conditions, rejects) {
			b.conditions = append(b.conditions, r.on...)
			r.role, r.on = wcojop.Inner, nil
		}
	}
}

func (b *block) rejectsNull(conjunct *ast.Node, r *relation) bool {
	var strict []*ast.Node
	switch {
	case conjunct.Type() == ast.IsNotNull:
		strict = conjunct.List("children")
	case conjunct.Class() == ast.ClassComparison && conjunct.Type() != ast.Distinct && conjunct.Type() != ast.NotDistinct:
		strict = []*ast.Node{conjunct.Get("left"), conjunct.Get("right")}
	}
	return slices.ContainsFunc(strict, func(operand *ast.Node) bool {
		f, plain := b.plainField(operand)
		return plain && f.relation == r
	})
}

// findAntiJoins makes an anti join of each LEFT JOIN that is only there to be tested for IS NULL.
func (b *block) findAntiJoins(readAbove []*entry) {
	for _, test := range slices.Clone(b.conditions) {
		if test.node.Type() != ast.IsNull {
			continue
		}
		f, plain := b.plainField(test.node.List("children")[0])
		if !plain || f.relation.role != wcojop.Optional {
			continue
		}
		r := f.relation
		reads := func(c *condition) bool { return c != test && slices.Contains(b.relationsOf(c.node), r) }
		matched := slices.ContainsFunc(r.on, func(c *condition) bool {
			return c.node.Type() == ast.Equal && (c.node.Get("left").Equal(f.reference()) || c.node.Get("right").Equal(f.reference()))
		})
		read := slices.ContainsFunc(b.conditions, reads) ||
			slices.ContainsFunc(b.relations, func(other *relation) bool { return other != r && slices.ContainsFunc(other.on, reads) }) ||
			slices.ContainsFunc(readAbove, func(e *entry) bool { return e.field.relation == r })
		if matched && !read {
			r.role = wcojop.Anti
			b.conditions = slices.DeleteFunc(b.conditions, func(c *condition) bool { return c == test })
		}
	}
}
