package joinplan

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

var roles = map[string]wcojop.Role{
	"INNER": wcojop.Inner, "LEFT": wcojop.Optional, "RIGHT": wcojop.Optional, "SEMI": wcojop.Semi, "ANTI": wcojop.Anti,
}

// flatten makes a block of a SELECT. With inline, the joins in its simple subqueries become its own.
func (p *planner) flatten(node *ast.Node, inline bool) *block {
	if node.Get("sample") != nil {
		fault.Refuse("USING SAMPLE over a join")
	}
	b := &block{planner: p, node: node}
	f := flattener{b, inline}
	f.askRowTypes(node.From())
	b.scope = f.from(node.From(), nil)
	for _, conjunct := range node.Where().Conjuncts() {
		if !b.addConjunct(conjunct, b.scope, true) {
			b.unresolved = append(b.unresolved, conjunct)
		}
	}
	b.simplifyOuterJoins()
	return b
}

type flattener struct {
	*block
	inline bool
}

// askRowTypes lets the row types of all the subqueries in a FROM clause share a round.
func (f flattener) askRowTypes(table *ast.Node) {
	switch body := f.inlinable(table); {
	case table.IsTable(ast.TableJoin):
		f.askRowTypes(table.Get("left"))
		f.askRowTypes(table.Get("right"))
	case body != nil && f.inline:
		f.askRowTypes(body.From())
	default:
		f.resolver.RowType(table)
	}
}

// from adds an inner part of a FROM clause. Its ON conditions may also read the tables to its left.
func (f flattener) from(table *ast.Node, lateral *scope) *scope {
	if table.IsTable(ast.TableJoin) {
		return f.join(table, lateral)
	}
	if body := f.inlinable(table); body != nil && f.inline {
		return f.inlineSelect(table, body)
	}
	_, names := f.addRelation(table, wcojop.Inner)
	return names
}

func (f flattener) join(join *ast.Node, lateral *scope) *scope {
	role := roleOf(join)
	left, right, attached := f.sides(join, role, lateral)
	both := left.beside(right)
	conditions := f.using(join, left, right, both)
	for _, conjunct := range join.Get("condition").Conjuncts() {
		resolved := both.within(lateral).resolve(conjunct)
		if resolved != nil {
			conditions = append(conditions, f.split(resolved)...)
		} else if attached != nil || !f.addConjunct(conjunct, both.within(lateral), false) {
			fault.Refuse("an ON condition with a subquery, or with a name that is not a column of the joined tables")
		}
	}
	if attached == nil {
		f.conditions = append(f.conditions, conditions...)
		return both
	}
	attached.on = conditions
	attached.lateral = join.Get("condition") != nil && both.resolve(join.Get("condition")) == nil
	if role == wcojop.Optional {
		return both
	}
	return left
}

// roleOf returns the role of the table that a join attaches, and refuses the joins that have none.
func roleOf(join *ast.Node) wcojop.Role {
	joinType, refType := join.Text("join_type"), join.Text("ref_type")
	role, known := roles[joinType]
	switch {
	case !slices.Contains([]string{"REGULAR", "NATURAL", "CROSS"}, refType):
		fault.Refuse("%s JOIN", refType)
	case !known:
		fault.Refuse("%s JOIN", strings.ReplaceAll(joinType, "_", " "))
	case join.Get("sample") != nil || join.Alias() != "":
		fault.Refuse("a sample or an alias of a join")
	}
	return role
}

// sides adds both sides of a join. Unless the join is inner, one of them is the attached relation.
func (f flattener) sides(join *ast.Node, role wcojop.Role, lateral *scope) (left, right *scope, attached *relation) {
	attach := func(side string) (*relation, *scope) {
		if join.Get(side).IsTable(ast.TableJoin) {
			fault.Refuse("%s JOIN whose optional side is itself a join", join.Text("join_type"))
		}
		return f.addRelation(join.Get(side), role)
	}
	switch join.Text("join_type") {
	case "INNER":
		left = f.from(join.Get("left"), lateral)
		right = f.from(join.Get("right"), left.within(lateral))
	case "RIGHT":
		right = f.from(join.Get("right"), lateral)
		attached, left = attach("left")
	default:
		left = f.from(join.Get("left"), lateral)
		attached, right = attach("right")
	}
	return left, right, attached
}

// using returns the equalities of USING or NATURAL, and merges their columns in the joined scope.
func (f flattener) using(join *ast.Node, left, right, both *scope) []*condition {
	names := join.Texts("using_columns")
	if join.Text("ref_type") == "NATURAL" {
		for _, e := range right.star {
			if len(left.bare(e.name)) > 0 {
				names = append(names, e.name)
			}
		}
		if len(names) == 0 {
			fault.Refuse("a NATURAL JOIN without a common column")
		}
	}
	var conditions []*condition
	for _, name := range names {
		first, second := left.bare(name), right.bare(name)
		if len(first) != 1 || len(second) != 1 {
			fault.Refuse("USING with the missing or ambiguous column %q", name)
		}
		equality := ast.Compare(ast.Equal, first[0].field.reference(), second[0].field.reference())
		conditions = append(conditions, &condition{node: equality})
		at, other := slices.Index(both.star, first[0]), slices.Index(both.star, second[0])
		if at < 0 || other < 0 {
			fault.Refuse("USING with the column %q twice", name)
		}
		if join.Text("join_type") == "RIGHT" {
			both.star[at] = second[0]
		}
		both.star = slices.Delete(both.star, other, other+1)
	}
	return conditions
}
