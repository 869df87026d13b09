package normalize

import (
	"slices"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

const keysAlias = "quiver_keys"

// Decorrelate returns the query with the joins under EXISTS and IN freed of the outer row, where
// equalities alone tie them to it. Such a join can then run once:
//
//	EXISTS (FROM a, b WHERE a.x = b.x AND b.y = outer.y)
//	EXISTS (FROM (SELECT DISTINCT b.y FROM a, b WHERE a.x = b.x) k WHERE k.y = outer.y)
func Decorrelate(q *block.Query) *ast.Node {
	runsOnce := map[*ast.Node]bool{}
	for _, s := range q.Resolver.Selects {
		runsOnce[s.Node] = !s.InStep
	}
	return q.Resolver.Query.Rewrite(func(n *ast.Node) *ast.Node {
		subquery, exists := n.Subquery(), n.SubqueryKind() == ast.SubqueryExists
		if !exists && n.SubqueryKind() != ast.SubqueryAny || !runsOnce[subquery] {
			return nil
		}
		if !subquery.From().IsTable(ast.TableJoin) || subquery.Where() == nil || !block.OnlyFilters(subquery, exists) {
			return nil
		}
		var freed *ast.Node
		unlessRefused(func() { freed = decorrelated(q, subquery, exists) })
		if freed == nil {
			return nil
		}
		return n.WithSubquery(freed)
	})
}

// decorrelated returns a subquery as a filter over an uncorrelated join, or nil if it is not tied by equalities.
func decorrelated(q *block.Query, subquery *ast.Node, exists bool) *ast.Node {
	inside := q.FlattenAlone(subquery.WithWhere()).Scope
	var keys, kept, ties []*ast.Node
	groupable := true
	addKey := func(column *ast.Node) *ast.Node {
		groupable = groupable && q.Groupable(inside.Plain(column).Field.Column().Type)
		name := "quiver_key_" + strconv.Itoa(len(keys))
		keys = append(keys, column.As(name))
		return ast.Column(keysAlias, name)
	}
	for _, conjunct := range subquery.Where().Conjuncts() {
		left, right, equates := conjunct.Left(), conjunct.Right(), block.IsEquality(conjunct.Type())
		switch {
		case inside.Resolve(conjunct) != nil:
			kept = append(kept, conjunct)
		case equates && inside.Plain(left) != nil && inside.Excludes(right):
			ties = append(ties, conjunct.WithLeft(addKey(left)))
		case equates && inside.Plain(right) != nil && inside.Excludes(left):
			ties = append(ties, conjunct.WithRight(addKey(right)))
		default:
			return nil
		}
	}
	isForeign := func(item *ast.Node) bool {
		return item.Alias() != "" || (block.IsColumn(item) || !exists) && inside.Plain(item) == nil
	}
	if ties == nil || slices.ContainsFunc(subquery.SelectList(), isForeign) {
		return nil
	}
	list := []*ast.Node{ast.Integer(1)}
	if !exists {
		list = nil
		for _, item := range subquery.SelectList() {
			list = append(list, addKey(item))
		}
	}
	join := ast.Select(subquery.From(), keys...).WithWhere(kept...)
	if groupable {
		join = join.WithDistinct()
	}
	return ast.Select(ast.Derived(join).As(keysAlias), list...).WithWhere(ties...)
}
