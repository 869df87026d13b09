package block

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// A LEFT JOIN becomes an inner or an anti join where the conditions above allow it.

// simplifyOuterJoins makes an inner join of each LEFT JOIN whose unmatched rows a plain comparison
// rejects. Other conditions that do so only show once they are bound.
func (b *Block) simplifyOuterJoins() {
	for _, r := range slices.Backward(b.Relations) {
		rejects := func(c *Condition) bool { return b.rejectsNull(c.Node, r) }
		if r.Role == wcojop.Optional && slices.ContainsFunc(b.Conditions, rejects) {
			b.MakeInner(r)
		}
	}
}

// MakeInner turns the LEFT JOIN of a relation into an inner join.
func (b *Block) MakeInner(r *Relation) {
	b.Conditions = append(b.Conditions, r.On...)
	r.Role, r.On = wcojop.Inner, nil
}

func (b *Block) rejectsNull(conjunct *ast.Node, r *Relation) bool {
	var strict []*ast.Node
	switch {
	case conjunct.Type() == ast.IsNotNull:
		strict = conjunct.Children()
	case conjunct.Class() == ast.ClassComparison && conjunct.Type() != ast.Distinct && conjunct.Type() != ast.NotDistinct:
		strict = []*ast.Node{conjunct.Left(), conjunct.Right()}
	}
	return slices.ContainsFunc(strict, func(operand *ast.Node) bool {
		f, plain := b.PlainField(operand)
		return plain && f.Relation == r
	})
}

// FindAntiJoins makes an anti join of each LEFT JOIN that is only there to be tested for IS NULL.
func (b *Block) FindAntiJoins(upper *ast.Node) {
	readAbove := b.Reads(upper.Clauses()...)
	for _, test := range slices.Clone(b.Conditions) {
		if test.Node.Type() != ast.IsNull {
			continue
		}
		f, plain := b.PlainField(test.Node.Children()[0])
		if !plain || f.Relation.Role != wcojop.Optional {
			continue
		}
		r := f.Relation
		reads := func(c *Condition) bool { return c != test && slices.Contains(b.RelationsOf(c.Node), r) }
		// A column that an equality has matched is NULL only where there is no match.
		isKey := slices.ContainsFunc(r.On, func(c *Condition) bool {
			return c.Node.Type() == ast.Equal && (c.Node.Left().Equal(f.Reference()) || c.Node.Right().Equal(f.Reference()))
		})
		readElsewhere := slices.ContainsFunc(b.Conditions, reads) ||
			slices.ContainsFunc(b.Relations, func(other *Relation) bool { return other != r && slices.ContainsFunc(other.On, reads) }) ||
			slices.ContainsFunc(readAbove, func(e *Entry) bool { return e.Field.Relation == r })
		if isKey && !readElsewhere {
			r.Role = wcojop.Anti
			b.Conditions = slices.DeleteFunc(b.Conditions, func(c *Condition) bool { return c == test })
		}
	}
}
