package algebra

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// Walk visits n and all nodes below it, but not the definitions of the sources that they scan.
func Walk(n Node, visit func(Node)) {
	visit(n)
	for _, child := range n.Children() {
		Walk(*child, visit)
	}
}

// Walk visits every node of the plan.
func (p *Plan) Walk(visit func(Node)) {
	for _, source := range p.Defined {
		for _, branch := range Branches(source) {
			Walk(branch.Node, visit)
		}
	}
}

// WalkScans visits the scans below n, and those in the definitions of the sources that they read.
func WalkScans(n Node, visit func(*Scan)) {
	entered := map[Source]bool{}
	var enter func(Node)
	enter = func(n Node) {
		scan, ok := n.(*Scan)
		if !ok {
			return
		}
		visit(scan)
		if !entered[scan.Source] {
			entered[scan.Source] = true
			for _, branch := range Branches(scan.Source) {
				Walk(branch.Node, enter)
			}
		}
	}
	Walk(n, enter)
}

// Changing returns the frontiers and recurring tables that n depends on, however indirectly. If
// there are none, n gives the same rows in every epoch.
func Changing(n Node) []Source {
	var found []Source
	seen := map[Source]bool{}
	WalkScans(n, func(scan *Scan) {
		switch source := scan.Source.(type) {
		case Frontier, Recurring:
			if !seen[source] {
				seen[source], found = true, append(found, source)
			}
		case *Recursion: // its own epochs are over by the time that its result is read
			seen[Frontier{source}], seen[Recurring{source}] = true, true
		}
	})
	return found
}

// DependsOnOrder reports whether the result may depend on an order of rows that SQL leaves open.
func (p *Plan) DependsOnOrder() bool {
	depends := slices.ContainsFunc(p.Defined, func(source Source) bool {
		r, ok := source.(*Recursion)
		return ok && r.Key != nil && slices.ContainsFunc(r.Key.Payloads, Call.dependsOnOrder)
	})
	p.Walk(func(n Node) { depends = depends || DependsOnOrder(n) })
	return depends
}

// DependsOnOrder reports whether the rows of n itself may depend on the order of its input.
func DependsOnOrder(n Node) bool {
	switch n := n.(type) {
	case *Aggregate:
		return slices.ContainsFunc(n.Calls, Call.dependsOnOrder) || !SetOf(n.Keys...).Covers(n.Carried)
	case *Limit, *Window:
		return true
	}
	return false
}

func (c Call) dependsOnOrder() bool { return !c.Function.Mergeable }

// Invariant reports whether n gives the same rows in every epoch.
func Invariant(n Node) bool { return len(Changing(n)) == 0 }

// ScansOf returns the readings of a source below n, however indirect.
func ScansOf(n Node, source Source) []*Scan {
	var found []*Scan
	WalkScans(n, func(scan *Scan) {
		if scan.Source == source {
			found = append(found, scan)
		}
	})
	return found
}

// ReadsShared reports whether n reads a source by way of another that the plan computes.
func ReadsShared(n Node, source Source) bool {
	direct := 0
	Walk(n, func(below Node) {
		if scan, ok := below.(*Scan); ok && scan.Source == source {
			direct++
		}
	})
	return direct < len(ScansOf(n, source))
}

// Replace puts a node in the place of another that lies at or below top.
func Replace(top *Node, old, replacement Node) {
	if *top == old {
		*top = replacement
		return
	}
	for _, child := range (*top).Children() {
		Replace(child, old, replacement)
	}
}

// Contains reports whether n or a node below it passes a test.
func Contains(n Node, test func(Node) bool) bool {
	return test(n) || slices.ContainsFunc(n.Children(), func(child *Node) bool { return Contains(*child, test) })
}

// Expressions returns the places of the expressions that n itself evaluates.
func Expressions(n Node) []**expr.Expr {
	var conditions []*expr.Expr
	var definitions []Definition
	switch n := n.(type) {
	case *Filter:
		conditions = n.Conditions
	case *Multiway:
		conditions = n.Conditions
	case *Project:
		definitions = n.Definitions
	case *Join:
		conditions, definitions = n.Conditions, n.Early
	}
	var places []**expr.Expr
	for i := range conditions {
		places = append(places, &conditions[i])
	}
	for i := range definitions {
		places = append(places, &definitions[i].Value)
	}
	return places
}
