package expr

import "slices"

// boxedCost is that of a kernel that states none, and reads or makes boxes.
const boxedCost = 6

// costs remembers the estimates of subtrees, each of which binds an overload.
type costs map[*Expr]int

// of estimates the nanoseconds that a row takes, if every branch is evaluated.
func (known costs) of(e *Expr) int {
	if e.Kind == Lambda {
		const items = 4
		return items * (boxedCost + known.of(e.Body))
	}
	cost, found := known[e]
	if !found && e.Kind == Call && e.readsColumns() {
		cost = e.ownCost()
		for _, arg := range e.Args {
			cost += known.of(arg)
		}
		known[e] = cost
	}
	return cost
}

func (e *Expr) readsColumns() bool {
	return e.Contains(func(leaf *Expr) bool { return leaf.Kind == Column })
}

func (e *Expr) ownCost() int {
	if e.isControl() {
		return len(e.Args)
	}
	switch overload, _ := e.overload(); {
	case overload.Identity:
		return 0
	case overload.Cost > 0:
		return overload.Cost
	case e.touchesBoxes():
		return boxedCost
	}
	return 1
}

func (e *Expr) touchesBoxes() bool {
	return e.Type.Boxed() || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Type.Boxed() })
}
