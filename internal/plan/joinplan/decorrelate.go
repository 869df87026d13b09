package joinplan

import (
	"slices"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

const keysAlias = "quiver_keys"

// decorrelate returns the query with the joins under EXISTS and IN freed of the outer row, where
// equalities alone tie them to it. Such a join can then run once:
//
//	EXISTS (FROM a, b WHERE a.x = b.x AND b.y = outer.y)
//	EXISTS (FROM (SELECT DISTINCT b.y FROM a, b WHERE a.x = b.x) k WHERE k.y = outer.y)
func (p *planner) decorrelate() *ast.Node {
	bound := map[*ast.Node]bool{}
	for _, s := range p.resolver.Selects {
		bound[s.Node] = !s.InStep
	}
	return p.resolver.Query.Rewrite(func(n *ast.Node) (freed *ast.Node) {
		query, exists := n.Subquery(), n.Text("subquery_type") == "EXISTS"
		if !exists && n.Text("subquery_type") != "ANY" || !bound[query] || !query.From().IsTable(ast.TableJoin) ||
			query.Where() == nil || !onlyFilters(query, exists) {
			return nil
		}
		err := fault.Catch(func() { freed = p.free(query, exists) })
		if fault.ClassOf(err) != fault.NotImplemented {
			fault.Check(err)
		}
		if freed == nil {
			return nil
		}
		return n.WithSubquery(freed)
	})
}

// free returns the subquery as a filter over a closed join, or nil if it is not tied by equalities.
func (p *planner) free(query *ast.Node, exists bool) *ast.Node {
	inside := p.flatten(query.WithWhere(), false).scope
	var keys, kept, ties []*ast.Node
	exact := true
	key := func(expression *ast.Node) *ast.Node {
		e := inside.plain(expression)
		exact = exact && e != nil && p.groupable(e)
		keys = append(keys, expression.As("quiver_key_"+strconv.Itoa(len(keys))))
		return ast.Column(keysAlias, keys[len(keys)-1].Alias())
	}
	for _, conjunct := range query.Where().Conjuncts() {
		left, right := conjunct.Get("left"), conjunct.Get("right")
		switch equates := isEquality(conjunct.Type()); {
		case inside.resolve(conjunct) != nil:
			kept = append(kept, conjunct)
		case equates && inside.plain(left) != nil && inside.excludes(right):
			ties = append(ties, conjunct.With("left", key(left)))
		case equates && inside.plain(right) != nil && inside.excludes(left):
			ties = append(ties, conjunct.With("right", key(right)))
		default:
			return nil
		}
	}
	list := []*ast.Node{ast.Integer(1)}
	if !exists {
		list = nil
		for _, item := range query.SelectList() {
			if inside.plain(item) == nil {
				return nil
			}
			list = append(list, key(item))
		}
	}
	if ties == nil || slices.ContainsFunc(query.SelectList(), func(item *ast.Node) bool {
		return item.Alias() != "" || item.Class() == ast.ClassColumn && inside.plain(item) == nil
	}) {
		return nil
	}
	closed := ast.Select(query.From(), keys...).WithWhere(kept...)
	if exact {
		closed = closed.WithDistinct()
	}
	return ast.Select(ast.Derived(closed).As(keysAlias), list...).WithWhere(ties...)
}

// excludes reports whether an expression surely reads nothing of the scope.
func (s *scope) excludes(expression *ast.Node) bool {
	return !expression.Contains(func(n *ast.Node) bool {
		switch n.Class() {
		case ast.ClassColumn:
			first := n.Path()[0]
			return s.ofTable(first) != nil || s.bare(first) != nil
		case ast.ClassFunction:
			return receiver(n) != nil
		}
		return n.IsQuery()
	})
}
