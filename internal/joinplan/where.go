package joinplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/ast"
	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/wcojop"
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
	case conjunct.Type() == ast.Not && conjunct.List("children")[0].Type() == ast.In:
		operands := conjunct.List("children")[0].List("children")
		for _, other := range operands[1:] {
			parts = append(parts, ast.Compare(ast.NotEqual, operands[0], other))
		}
	case (conjunct.Type() == ast.Equal || conjunct.Type() == ast.NotDistinct) && len(left) == len(right):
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

// rowItems returns the items of (a, b), or nil for any other expression.
func rowItems(expression *ast.Node) []*ast.Node {
	if expression.Class() != ast.ClassFunction || expression.Name() != "row" {
		return nil
	}
	return expression.Arguments()
}

// comparesAsStored reports whether a comparison is between two fields and needs no cast or collation.
func (b *block) comparesAsStored(comparison *ast.Node) bool {
	left, leftPlain := b.plainField(comparison.Get("left"))
	right, rightPlain := b.plainField(comparison.Get("right"))
	return comparison.Class() == ast.ClassComparison && leftPlain && rightPlain &&
		b.storedAlike(left.column().Type, right.column().Type)
}

// storedAlike reports whether DuckDB compares values of two types just as the operator does.
func (p *planner) storedAlike(a, b *column.Type) bool {
	if integer(a) && integer(b) {
		return true
	}
	plain := []column.ID{
		column.Boolean, column.HugeInt, column.UBigInt, column.UHugeInt, column.Float, column.Double, column.Decimal, column.Date,
		column.Time, column.Timestamp, column.TimestampTZ, column.Blob, column.UUID, column.Enum, column.Varchar,
	}
	return a.Equal(b) && slices.Contains(plain, a.ID) && !p.collated(a)
}

func (p *planner) collated(t *column.Type) bool {
	return t.ID == column.Varchar && (t.Collation != "" || p.survey.Host.Setting("default_collation") != "")
}

func integer(t *column.Type) bool {
	_, _, ok := t.IntegerRange()
	return ok
}

// membership returns the subquery of an EXISTS, NOT EXISTS or IN, and the role that it stands for.
// NOT IN is no anti join: one NULL in its subquery rejects every row.
func membership(conjunct *ast.Node) (*ast.Node, wcojop.Role) {
	role := wcojop.Semi
	if children := conjunct.List("children"); conjunct.Type() == ast.Not && len(children) == 1 {
		conjunct, role = children[0], wcojop.Anti
	}
	switch conjunct.Text("subquery_type") {
	case "EXISTS":
		return conjunct, role
	case "ANY":
		if role == wcojop.Semi && conjunct.Text("comparison_type") == ast.Equal {
			return conjunct, role
		}
	}
	return nil, role
}

// addMembership turns an EXISTS, NOT EXISTS or IN into a relation, if it has the form for it.
func (b *block) addMembership(conjunct *ast.Node, names *scope) bool {
	subquery, role := membership(conjunct)
	if subquery == nil {
		return false
	}
	var sought []*ast.Node
	if child := subquery.Get("child"); child != nil {
		resolved := names.resolve(child)
		if resolved == nil {
			return false
		}
		if sought = rowItems(resolved); sought == nil {
			sought = []*ast.Node{resolved}
		}
	}
	query := subquery.Subquery()
	from := query.From()
	if onlyFilters(query, sought == nil) && !from.IsTable(ast.TableJoin) && !from.IsTable(ast.TableEmpty) && b.attach(query, role, sought, names) {
		return true
	}
	return sought != nil && b.attach(ast.Select(ast.Derived(query), ast.Star()), role, sought, nil)
}

func resolveAll(names *scope, expressions []*ast.Node) []*ast.Node {
	resolved := make([]*ast.Node, len(expressions))
	for i, expression := range expressions {
		resolved[i] = names.resolve(expression)
	}
	return resolved
}

// onlyFilters reports whether a subquery under EXISTS or IN only filters rows and picks columns or
// constants. Under EXISTS, LIMIT 1 changes nothing either.
func onlyFilters(query *ast.Node, exists bool) bool {
	harmless := func(modifier *ast.Node) bool {
		if modifier.Type() == ast.ModifierDistinct {
			return len(modifier.List("distinct_on_targets")) == 0
		}
		return exists && modifier.Equal(ast.Select(nil).WithLimit(1).Modifier(ast.ModifierLimit))
	}
	simple := func(item *ast.Node) bool {
		return item.Class() == ast.ClassColumn || item.Equal(ast.Star()) || exists && item.Class() == ast.ClassConstant
	}
	return onlySelects(query) && all(query.List("modifiers"), harmless) && all(query.SelectList(), simple)
}

// attach adds the one table of a subquery, with its conditions and those that its items equal the
// sought values. It reports false if the subquery has a name that is neither its own nor of outer.
func (b *block) attach(query *ast.Node, role wcojop.Role, sought []*ast.Node, outer *scope) bool {
	hides := func(item *ast.Node) bool {
		found, _ := outer.lookup([]string{item.Alias()})
		return found != nil
	}
	if _, err := b.survey.Shape(query.From())(); err != nil || slices.ContainsFunc(query.SelectList(), hides) {
		return false
	}
	r, inside := b.addRelation(query.From(), role)
	items := resolveAll(inside.within(outer), expandStars(query.SelectList(), inside))
	conjuncts := resolveAll(inside.within(outer), query.Where().Conjuncts())
	if slices.Contains(items, nil) || slices.Contains(conjuncts, nil) || sought != nil && len(sought) != len(items) {
		b.relations = b.relations[:r.index]
		return false
	}
	for i, value := range sought {
		r.on = append(r.on, &condition{node: ast.Compare(ast.Equal, value, items[i])})
	}
	for _, conjunct := range conjuncts {
		r.on = append(r.on, b.split(conjunct)...)
	}
	return true
}

// subqueryFilter returns the condition that compares a column with a closed subquery, as in
// x = (SELECT ...) and x NOT IN (SELECT ...), or nil if the conjunct is anything else.
func (b *block) subqueryFilter(conjunct *ast.Node, names *scope) *condition {
	compared, subquery := conjunct.Get("left"), conjunct.Get("right")
	if children := conjunct.List("children"); conjunct.Type() == ast.Not && len(children) == 1 {
		compared, subquery = children[0].Get("child"), children[0]
	} else if subquery.Text("subquery_type") != "SCALAR" {
		return nil
	}
	e := names.plain(compared)
	if e == nil || subquery.Class() != ast.ClassSubquery {
		return nil
	}
	shape, err := b.survey.Shape(subquery.Subquery())()
	if err != nil || len(shape.Columns) != 1 {
		return nil
	}
	own, other := e.field.column().Type, shape.Columns[0].Type
	if !b.storedAlike(own, other) && (!integer(own) || !other.Floating()) {
		return nil
	}
	return &condition{node: conjunct.Replace(map[*ast.Node]*ast.Node{compared: e.field.reference()}), hasSubquery: true}
}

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
