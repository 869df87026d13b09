package block

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

var roles = map[ast.JoinType]wcojop.Role{
	ast.JoinInner: wcojop.Inner, ast.JoinLeft: wcojop.Optional, ast.JoinRight: wcojop.Optional,
	ast.JoinSemi: wcojop.Semi, ast.JoinAnti: wcojop.Anti,
}

// Flatten makes a block of a SELECT and of the subqueries in its FROM that are Inlinable.
func (q *Query) Flatten(node *ast.Node) *Block { return q.flatten(node, true) }

// FlattenAlone makes a block of a SELECT, in which each subquery is a relation.
func (q *Query) FlattenAlone(node *ast.Node) *Block { return q.flatten(node, false) }

func (q *Query) flatten(node *ast.Node, inline bool) *Block {
	if node.Sample() != nil {
		fault.Refuse("USING SAMPLE over a join")
	}
	b := &Block{Query: q, Select: node}
	f := flattener{b, inline}
	f.askRowTypes(node.From())
	b.Scope = f.from(node.From(), nil)
	for _, conjunct := range node.Where().Conjuncts() {
		added := b.addConjunct(conjunct, b.Scope, true)
		if !added {
			b.Unresolved = append(b.Unresolved, conjunct)
		}
	}
	b.simplifyOuterJoins()
	return b
}

type flattener struct {
	*Block
	inline bool
}

// askRowTypes lets the row types of all the subqueries in a FROM clause share a round.
func (f flattener) askRowTypes(from *ast.Node) {
	for _, table := range from.JoinedTables() {
		if body := f.Inlinable(table); body != nil && f.inline {
			f.askRowTypes(body.From())
		} else {
			f.Resolver.RowType(table)
		}
	}
}

// from adds an inner part of a FROM clause. Its ON conditions may also read the tables to its left.
func (f flattener) from(table *ast.Node, lateral *Scope) *Scope {
	if table.IsTable(ast.TableJoin) {
		return f.join(table, lateral)
	}
	if body := f.Inlinable(table); body != nil && f.inline {
		return f.inlineSelect(table, body)
	}
	_, names := f.addRelation(table, wcojop.Inner)
	return names
}

func (f flattener) join(join *ast.Node, lateral *Scope) *Scope {
	role := roleOf(join)
	left, right, attached := f.sides(join, role, lateral)
	both := left.beside(right)
	conditions := f.using(join, left, right, both)
	visible := both.within(lateral)
	for _, conjunct := range join.On().Conjuncts() {
		if resolved := visible.Resolve(conjunct); resolved != nil {
			conditions = append(conditions, f.conditionsOf(resolved)...)
			continue
		}
		added := attached == nil && f.addConjunct(conjunct, visible, false)
		if !added {
			fault.Refuse("an ON condition with a subquery, or with a name that is not a column of the joined tables")
		}
	}
	if attached == nil {
		f.Conditions = append(f.Conditions, conditions...)
		return both
	}
	attached.On = conditions
	attached.Lateral = join.On() != nil && both.Resolve(join.On()) == nil
	if role == wcojop.Optional {
		return both
	}
	return left
}

// roleOf returns the role of the table that a join attaches, and refuses the joins that have none.
func roleOf(join *ast.Node) wcojop.Role {
	role, known := roles[join.JoinType()]
	switch {
	case !join.JoinMatch().ByCondition():
		fault.Refuse("%s JOIN", join.JoinMatch())
	case !known:
		fault.Refuse("%s JOIN", strings.ReplaceAll(string(join.JoinType()), "_", " "))
	case join.Sample() != nil || join.Alias() != "":
		fault.Refuse("a sample or an alias of a join")
	}
	return role
}

// sides adds both sides of a join. Unless the join is inner, one of them is the attached relation.
func (f flattener) sides(join *ast.Node, role wcojop.Role, lateral *Scope) (left, right *Scope, attached *Relation) {
	attach := func(side *ast.Node) (*Relation, *Scope) {
		if side.IsTable(ast.TableJoin) {
			fault.Refuse("%s JOIN whose optional side is itself a join", join.JoinType())
		}
		return f.addRelation(side, role)
	}
	switch join.JoinType() {
	case ast.JoinInner:
		left = f.from(join.Left(), lateral)
		right = f.from(join.Right(), left.within(lateral))
	case ast.JoinRight:
		right = f.from(join.Right(), lateral)
		attached, left = attach(join.Left())
	default:
		left = f.from(join.Left(), lateral)
		attached, right = attach(join.Right())
	}
	return left, right, attached
}

// using returns the equalities of USING or NATURAL, and merges their columns in the joined scope.
func (f flattener) using(join *ast.Node, left, right, both *Scope) []*Condition {
	names := join.Using()
	if join.JoinMatch() == ast.MatchNatural {
		for _, e := range right.star {
			if len(left.bare(e.name)) > 0 {
				names = append(names, e.name)
			}
		}
		if len(names) == 0 {
			fault.Refuse("a NATURAL JOIN without a common column")
		}
	}
	var conditions []*Condition
	for _, name := range names {
		first, second := left.bare(name), right.bare(name)
		if len(first) != 1 || len(second) != 1 {
			fault.Refuse("USING with the missing or ambiguous column %q", name)
		}
		equality := ast.Compare(ast.Equal, first[0].Field.Reference(), second[0].Field.Reference())
		conditions = append(conditions, &Condition{Node: equality})
		at, other := slices.Index(both.star, first[0]), slices.Index(both.star, second[0])
		if at < 0 || other < 0 {
			fault.Refuse("USING with the column %q twice", name)
		}
		if join.JoinType() == ast.JoinRight {
			both.star[at] = second[0]
		}
		both.star = slices.Delete(both.star, other, other+1)
	}
	return conditions
}
