package block

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/logical/condition"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// addConjunct adds a condition that every row must meet. It reports false, and adds nothing, if the
// conjunct can only stay where it was written.
func (b *Block) addConjunct(conjunct *ast.Node, names *Scope, outermost bool) bool {
	if IsMembership(conjunct) {
		return b.addMembership(conjunct, names)
	}
	var conditions []*Condition
	if resolved := names.Resolve(conjunct); resolved != nil {
		conditions = b.conditionsOf(resolved)
	} else if c := b.subqueryFilter(conjunct, names); c != nil {
		conditions = []*Condition{c}
	} else {
		return false
	}
	for _, c := range conditions {
		c.Outermost = outermost
	}
	b.Conditions = append(b.Conditions, conditions...)
	return true
}

func (b *Block) conditionsOf(resolved ...*ast.Node) []*Condition {
	return seq.Map(b.Split(resolved...), func(node *ast.Node) *Condition { return &Condition{Node: node} })
}

// Split returns the simplest conjuncts that a row meets exactly if it meets the resolved conditions.
func (b *Block) Split(resolved ...*ast.Node) []*ast.Node {
	var conjuncts []*ast.Node
	for _, conjunct := range condition.Split(treeSyntax{b}, resolved...) {
		if parts := comparisonsIn(conjunct); len(parts) > 0 && seq.All(parts, b.ComparesAsStored) {
			conjuncts = append(conjuncts, parts...)
		} else {
			conjuncts = append(conjuncts, conjunct)
		}
	}
	return conjuncts
}

// comparisonsIn returns the comparisons that BETWEEN, NOT IN or a NULL-safe equality stands for. They
// mean the same only if none needs a cast: DuckDB finds one type for all the operands.
func comparisonsIn(conjunct *ast.Node) []*ast.Node {
	switch {
	case conjunct.Type() == ast.Between:
		input, lower, upper := conjunct.Between()
		return []*ast.Node{ast.Compare(ast.GreaterOrEqual, input, lower), ast.Compare(ast.LessOrEqual, input, upper)}
	case conjunct.Negated().Type() == ast.In:
		operands := conjunct.Negated().Children()
		return seq.Map(operands[1:], func(other *ast.Node) *ast.Node { return ast.Compare(ast.NotEqual, operands[0], other) })
	case conjunct.Type() == ast.ConjunctionOr && len(conjunct.Children()) == 2:
		first, second := conjunct.Children()[0], conjunct.Children()[1]
		if second.Type() == ast.Equal {
			first, second = second, first
		}
		if first.Type() == ast.Equal && testsBothForNull(second, first.Left(), first.Right()) {
			return []*ast.Node{ast.Compare(ast.NotDistinct, first.Left(), first.Right())}
		}
	}
	return nil
}

// testsBothForNull reports whether a condition is a IS NULL AND b IS NULL.
func testsBothForNull(test, a, b *ast.Node) bool {
	tests := test.Conjuncts()
	tested := func(operand *ast.Node) bool {
		return slices.ContainsFunc(tests, ast.Operator(ast.IsNull, operand).Equal)
	}
	return len(tests) == 2 && !a.Equal(b) && tested(a) && tested(b)
}

// ComparesAsStored reports whether a comparison is between two fields and needs no cast or collation.
func (b *Block) ComparesAsStored(comparison *ast.Node) bool {
	left, leftPlain := b.PlainField(comparison.Left())
	right, rightPlain := b.PlainField(comparison.Right())
	return comparison.Class() == ast.ClassComparison && leftPlain && rightPlain && b.StoredAlike(left.Column().Type, right.Column().Type)
}

// treeSyntax is the condition.Syntax of resolved expressions.
type treeSyntax struct{ block *Block }

func (treeSyntax) Conjuncts(e *ast.Node) []*ast.Node { return e.Conjuncts() }
func (treeSyntax) Disjuncts(e *ast.Node) []*ast.Node { return e.Disjuncts() }
func (treeSyntax) IsTrue(e *ast.Node) bool           { return e.Equal(ast.Boolean(true)) }
func (treeSyntax) Same(a, b *ast.Node) bool          { return a.Equal(b) }

func (treeSyntax) ComparedRows(e *ast.Node) (left, right []*ast.Node) {
	if !IsEquality(e.Type()) {
		return nil, nil
	}
	return rowItems(e.Left()), rowItems(e.Right())
}

func (treeSyntax) NotDistinct(a, b *ast.Node) *ast.Node { return ast.Compare(ast.NotDistinct, a, b) }
func (s treeSyntax) MeansTheSameAlone(e *ast.Node) bool { return s.block.ComparesAsStored(e) }
func (s treeSyntax) Hoistable(e *ast.Node) bool         { return s.block.ComparesAsStored(e) }
