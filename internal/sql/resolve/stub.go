package resolve

import (
	"maps"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// Stubbed returns a query node in a form that can be bound apart: leaves give way to their row types,
// and the CTEs that it reads from outside are defined around it. The keys of standIns are replaced
// by their values first, wherever they are. It fails if the query reads the frontier or recurring of
// a CTE that it does not contain.
func (s *Resolver) Stubbed(query *ast.Node, standIns map[*ast.Node]*ast.Node) (*ast.Node, error) {
	outside, err := s.outsideCTEs(query, standIns, func(*CTE) bool { return true })
	if err != nil {
		return nil, err
	}
	stub := func(n *ast.Node) *ast.Node {
		if standIn := standIns[n]; standIn != nil {
			return standIn
		}
		if s.IsLeaf(n) {
			return s.StandIn(s.referenceRowType(n), n).WithSample(n.Sample())
		}
		return nil
	}
	return enclose(query.Rewrite(stub), outside, func(cte *CTE) ast.CTE {
		return ast.CTE{Name: cte.Name, Definition: cte.Definition.Rewrite(stub)}
	}), nil
}

// Standalone returns a query node with the CTEs that it reads from outside defined around it.
func (s *Resolver) Standalone(query *ast.Node) (*ast.Node, error) {
	outside, err := s.outsideCTEs(query, nil, func(*CTE) bool { return true })
	return enclose(query, outside, func(cte *CTE) ast.CTE { return cte.CTE }), err
}

// outsideCTEs returns the CTEs that node reads but does not define, innermost first. It looks into
// the definitions of those that enter accepts.
func (s *Resolver) outsideCTEs(node *ast.Node, skip map[*ast.Node]*ast.Node, enter func(*CTE) bool) ([]*CTE, error) {
	walked := map[*ast.Node]bool{}
	outside := map[*CTE]bool{}
	var err error
	var visit func(n *ast.Node) bool
	visit = func(n *ast.Node) bool {
		if skip[n] != nil {
			return false
		}
		// A definition is marked before what may read it is walked.
		for _, cte := range n.CTEs() {
			walked[cte.Query()] = true
		}
		if n.IsQuery() {
			walked[n] = true
		}
		switch reference, ok := s.references[n]; {
		case !ok || walked[reference.CTE.Query()]:
		case reference.Kind != Finished:
			err = fault.Unsupported("a query that reads %s from within its recursion", reference.CTE.Name)
		case !outside[reference.CTE]:
			outside[reference.CTE] = true
			if enter(reference.CTE) {
				reference.CTE.Query().Walk(visit)
			}
		}
		return true
	}
	node.Walk(visit)
	return slices.SortedFunc(maps.Keys(outside), func(a, b *CTE) int { return b.depth - a.depth }), err
}

// enclose defines the CTEs, which come innermost first, around a query. A new WITH clause begins
// wherever one name would otherwise be defined twice.
func enclose(query *ast.Node, ctes []*CTE, define func(*CTE) ast.CTE) *ast.Node {
	for _, cte := range ctes {
		defined := query.CTEs()
		if query.Type() == ast.QueryRecursive ||
			slices.ContainsFunc(defined, func(inner ast.CTE) bool { return ast.SameName(inner.Name, cte.Name) }) {
			query, defined = ast.Select(ast.Derived(query), ast.Star()), nil
		}
		query = query.WithCTEs(slices.Insert(defined, 0, define(cte))...)
	}
	return query
}
