package bound

import "github.com/quiver-duckdb/quiver/internal/base/column"

func (d *decoder) join(o *Operator, n *node) {
	left, right := o.child(0), o.child(1)
	o.JoinType, o.Correlated = Inner, len(n.List("mark_types"))
	if n.Get("join_type") != nil {
		o.JoinType = JoinType(n.Text("join_type"))
	}
	d.conditions(o, n)
	o.pass(left)
	switch o.JoinType {
	case Semi, Anti:
	case Mark:
		o.produce(intOf(n, "mark_index"), column.Of(column.Boolean))
	default:
		o.pass(right)
	}
	leftKept, rightKept := intsOf(n, "left_projection_map"), intsOf(n, "right_projection_map")
	if leftKept == nil && rightKept == nil {
		return
	}
	if o.JoinType == Semi || o.JoinType == Anti || o.JoinType == Mark {
		rightKept = nil
	}
	o.keep(append(chosen(leftKept, 0, len(left.Types)), chosen(rightKept, len(left.Types), len(o.Types))...))
}

func (d *decoder) conditions(o *Operator, n *node) {
	left, right, both := o.child(0), o.child(1), d.scope
	for _, condition := range n.List("conditions") {
		if condition.Get("right") == nil {
			d.scope = both
			o.Residuals = append(o.Residuals, d.expression(condition.Get("left")))
			continue
		}
		decoded := Condition{Comparison: syntax[condition.Text("comparison")]}
		d.scope = left.bindings
		decoded.Left = d.expression(condition.Get("left"))
		d.scope = right.bindings
		decoded.Right = d.expression(condition.Get("right"))
		o.Conditions = append(o.Conditions, decoded)
	}
	d.scope = both
	for _, key := range []string{"condition", "predicate"} {
		if n.Get(key) != nil {
			o.Residuals = append(o.Residuals, d.expression(n.Get(key)).Conjuncts()...)
		}
	}
}

// chosen returns the positions from first up to end that a projection map picks, or all without one.
func chosen(picks []int, first, end int) []int {
	var positions []int
	for _, pick := range picks {
		positions = append(positions, first+pick)
	}
	for position := first; picks == nil && position < end; position++ {
		positions = append(positions, position)
	}
	return positions
}
