package normalize

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// disjunction is a condition that holds only where one of its alternatives does.
type disjunction struct {
	condition *block.Condition
	// attached is the relation whose ON it is in, or nil for a condition of the whole block.
	attached     *block.Relation
	alternatives []alternative
	// exact says that it also holds wherever one of them does.
	exact bool
}

// alternative is a conjunction that raises no error, but for the sides of its keys.
type alternative struct {
	keys  []*typing.Comparison
	tests []*typing.Condition
}

// mayEquateInAlternatives reports whether the text of a SELECT has alternatives with an equality of
// columns. One that all operands of an OR have does not count: it is a join condition as it is.
func mayEquateInAlternatives(node *ast.Node) bool {
	equates := func(n *ast.Node) bool {
		return block.IsEquality(n.Type()) && n.Left().Contains(block.IsColumn) && n.Right().Contains(block.IsColumn)
	}
	return ast.AnyContains([]*ast.Node{node.From(), node.Where()}, func(n *ast.Node) bool {
		disjuncts := disjunctsOf(n)
		return ast.AnyContains(disjuncts, func(part *ast.Node) bool {
			has := func(disjunct *ast.Node) bool { return slices.ContainsFunc(disjunct.Conjuncts(), part.Equal) }
			return equates(part) && (n.Type() != ast.ConjunctionOr || !seq.All(disjuncts, has))
		})
	})
}

// disjunctsOf returns conditions of which one is true wherever the given one is, or nil if it has no
// alternatives. But for a CASE, the reverse holds too.
func disjunctsOf(condition *ast.Node) []*ast.Node {
	operands := condition.Children()
	switch {
	case condition.Type() == ast.In:
		return seq.Map(operands[1:], func(other *ast.Node) *ast.Node { return ast.Compare(ast.Equal, operands[0], other) })
	case condition.Class() == ast.ClassCase:
		return branchesOfCase(condition)
	case condition.Type() == ast.Coalesce && len(operands) == 2 && isPredicate(operands[0]) && isNeverTrue(operands[1]):
		return operands[:1]
	case isPredicate(condition.Left().Child()) && condition.Equal(isTrue(condition.Left().Child())):
		return []*ast.Node{condition.Left().Child()}
	}
	return condition.Disjuncts()
}

func branchesOfCase(condition *ast.Node) []*ast.Node {
	var branches []*ast.Node
	whens, thens, otherwise := condition.CaseBranches()
	for i, value := range append(thens, otherwise) {
		switch {
		case isNeverTrue(value):
		case !isPredicate(value) && !value.Equal(ast.Boolean(true)):
			return nil
		case i < len(whens):
			branches = append(branches, ast.And(whens[i], value))
		default:
			branches = append(branches, value)
		}
	}
	return branches
}

func isPredicate(n *ast.Node) bool {
	return n.Class() == ast.ClassComparison || n.Class() == ast.ClassConjunction
}

func isNeverTrue(n *ast.Node) bool {
	return n.Equal(ast.Boolean(false)) || n.LiteralKind() == ast.LiteralNull
}

// isTrue returns predicate IS TRUE, as DuckDB parses it.
func isTrue(predicate *ast.Node) *ast.Node {
	return ast.Compare(ast.NotDistinct, ast.Cast(predicate, ast.TypeName("BOOLEAN")), ast.Boolean(true))
}

// expansion collects the disjunctive normal form of one condition, as far as that finds equalities.
type expansion struct {
	block   *block.Block
	request *typing.Request
	// lists holds the equalities of each IN that has been expanded.
	lists [][]pending
	// hasCase says that a CASE has been expanded.
	hasCase bool
}

// pending is a conjunct that is classified once the request has been received.
type pending func() *typing.Condition

func (x *expansion) add(conjunct *ast.Node) pending {
	return x.request.AddCondition(&block.Condition{Node: conjunct})
}

// expand returns the conjuncts of each alternative of a resolved condition.
func (x *expansion) expand(condition *ast.Node) [][]pending {
	conjuncts := x.block.Split(condition)
	nested := slices.IndexFunc(conjuncts, func(conjunct *ast.Node) bool {
		return slices.ContainsFunc(disjunctsOf(conjunct), func(disjunct *ast.Node) bool { return disjunct.Contains(x.isKey) })
	})
	if nested < 0 || slices.ContainsFunc(conjuncts, x.isKey) {
		return [][]pending{seq.Map(conjuncts, x.add)}
	}
	others := seq.Map(slices.Delete(slices.Clone(conjuncts), nested, nested+1), x.add)
	return seq.Map(x.expandDisjuncts(conjuncts[nested]), func(own []pending) []pending { return slices.Concat(own, others) })
}

func (x *expansion) expandDisjuncts(condition *ast.Node) [][]pending {
	var alternatives [][]pending
	for _, disjunct := range disjunctsOf(condition) {
		alternatives = append(alternatives, x.expand(disjunct)...)
	}
	x.hasCase = x.hasCase || condition.Class() == ast.ClassCase
	if condition.Type() == ast.In {
		x.lists = append(x.lists, slices.Concat(alternatives...))
	}
	return alternatives
}

func (x *expansion) isKey(n *ast.Node) bool {
	left, right := x.block.SoleRelation(n.Left()), x.block.SoleRelation(n.Right())
	return block.IsEquality(n.Type()) && left != nil && right != nil && left != right
}

// askDisjunction queues the questions about a condition. The function that it returns gives nil unless
// the condition has alternatives.
func askDisjunction(b *block.Block, request *typing.Request, c *block.Condition, attached *block.Relation) func() *disjunction {
	x := &expansion{block: b, request: request}
	if !ast.AnyContains(disjunctsOf(c.Node), x.isKey) {
		return func() *disjunction { return nil }
	}
	expanded := x.expandDisjuncts(c.Node)
	return func() *disjunction {
		if !seq.All(x.lists, comparesAlike) {
			return nil
		}
		d := &disjunction{condition: c, attached: attached, exact: true}
		for _, conjuncts := range expanded {
			d.addAlternative(conjuncts)
		}
		if x.hasCase && !d.exact {
			return nil // a WHEN is evaluated on every pair, so its errors must not be spared
		}
		d.exact = d.exact && !x.hasCase
		return d
	}
}

// comparesAlike reports whether the equalities of an IN all convert the sought value in the same way.
// DuckDB brings the whole list to one type, which is then theirs.
func comparesAlike(equalities []pending) bool {
	first := equalities[0]().Comparison
	return seq.All(equalities, func(equality pending) bool {
		compared := equality().Comparison
		return first != nil && compared != nil && compared.Operator == ast.Equal && compared.Left.Same(first.Left)
	})
}

// addAlternative keeps those conjuncts of an alternative that may be tested on any pair of rows. A key
// that can fail counts as such between inner relations, whose failing rows are joined apart.
func (d *disjunction) addAlternative(conjuncts []pending) {
	var a alternative
	for _, conjunct := range conjuncts {
		c := conjunct()
		switch {
		case c.Comparison.IsEquality() && (!c.Fallible || d.attached == nil):
			a.keys = append(a.keys, c.Comparison)
		case c.Fallible || c.Volatile:
			d.exact = false
		default:
			a.tests = append(a.tests, c)
		}
	}
	d.alternatives = append(d.alternatives, a)
}
