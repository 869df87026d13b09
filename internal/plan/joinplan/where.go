package joinplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// addConjunct adds a condition that every row must meet. It reports false, and adds nothing, if the
// conjunct can only stay where it was written.
func (b *block) addConjunct(conjunct *ast.Node, names *scope, outermost bool) bool {
	var conditions []*condition
	if resolved := names.resolve(conjunct); resolved != nil {
		conditions = b.split(resolved)
	} else if b.addMembership(conjunct, names) {
		return true
	} else if c := b.subqueryFilter(conjunct, names); c != nil {
		conditions = []*condition{c}
	} else {
		return false
	}
	for _, c := range conditions {
		c.outermost = outermost
	}
	b.conditions = append(b.conditions, conditions...)
	return true
}

// split turns a resolved conjunct into simpler ones, where that leaves every comparison as it was.
func (b *block) split(conjunct *ast.Node) []*condition {
	var parts []*ast.Node
	switch left, right := rowItems(conjunct.Get("left")), rowItems(conjunct.Get("right")); {
	case conjunct.Equal(ast.Boolean(true)):
		return nil
	case conjunct.Class() == ast.ClassBetween && conjunct.Type() == "COMPARE_BETWEEN":
		input := conjunct.Get("input")
		parts = []*ast.Node{
			ast.Compare(ast.GreaterOrEqual, input, conjunct.Get("lower")), ast.Compare(ast.LessOrEqual, input, conjunct.Get("upper")),
		}
	case conjunct.Type() == ast.ConjunctionOr:
		return append(b.sharedByAll(conjunct.List("children")), &condition{node: conjunct})
	case negated(conjunct).Type() == ast.In:
		operands := negated(conjunct).List("children")
		for _, other := range operands[1:] {
			parts = append(parts, ast.Compare(ast.NotEqual, operands[0], other))
		}
	case isEquality(conjunct.Type()) && len(left) == len(right):
		// Inside a row, NULL equals NULL.
		for i := range left {
			parts = append(parts, ast.Compare(ast.NotDistinct, left[i], right[i]))
		}
	}
	if len(parts) == 0 || !all(parts, b.comparesAsStored) {
		parts = []*ast.Node{conjunct}
	}
	conditions := make([]*condition, len(parts))
	for i, part := range parts {
		conditions[i] = &condition{node: part}
	}
	return conditions
}

// sharedByAll returns the comparisons of fields that are part of each alternative of an OR. Without
// them the join might be a cross product.
func (b *block) sharedByAll(alternatives []*ast.Node) []*condition {
	var shared []*condition
	for _, conjunct := range filter(alternatives[0].Conjuncts(), b.comparesAsStored) {
		if all(alternatives, func(other *ast.Node) bool { return slices.ContainsFunc(other.Conjuncts(), conjunct.Equal) }) {
			shared = append(shared, &condition{node: conjunct})
		}
	}
	return shared
}

// comparesAsStored reports whether a comparison is between two fields and needs no cast or collation.
func (b *block) comparesAsStored(comparison *ast.Node) bool {
	left, leftPlain := b.plainField(comparison.Get("left"))
	right, rightPlain := b.plainField(comparison.Get("right"))
	return comparison.Class() == ast.ClassComparison && leftPlain && rightPlain &&
		b.storedAlike(left.column().Type, right.column().Type)
}
