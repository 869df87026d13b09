package block

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// Query is the statement that blocks are parts of. It collects what is to stand in their places.
type Query struct {
	Resolver *resolve.Resolver

	replacements map[*ast.Node]func() *ast.Node
	// merged holds the SELECT nodes that are part of a replaced block.
	merged map[*ast.Node]bool
	// definitions counts the CTEs of each name, referenced or not.
	definitions map[string]int
	// sorted holds the branches whose expressions the ORDER BY of their set operation may repeat.
	sorted map[*ast.Node]bool
	// renamed holds the names that a list of aliases gives to the first columns of a query.
	renamed map[*ast.Node][]string
	sizes   map[*ast.Node]int
}

// NewQuery takes the query of a resolver that has not asked anything yet.
func NewQuery(resolver *resolve.Resolver) *Query {
	q := &Query{
		Resolver: resolver, replacements: map[*ast.Node]func() *ast.Node{}, merged: map[*ast.Node]bool{},
		definitions: map[string]int{}, sorted: map[*ast.Node]bool{}, renamed: map[*ast.Node][]string{}, sizes: map[*ast.Node]int{},
	}
	resolver.ShowRowIDs()
	resolver.Query.Walk(q.noteContext)
	return q
}

// noteContext records what a node means for the SELECT nodes below it.
func (q *Query) noteContext(n *ast.Node) bool {
	for _, cte := range n.CTEs() {
		q.definitions[ast.Fold(cte.Name)]++
		q.renamed[cte.Query()] = cte.Columns()
	}
	switch {
	case n.IsTable(ast.TableSubquery):
		q.renamed[n.Subquery()] = n.ColumnAliases()
	case n.Type() == ast.QuerySetOperation && len(n.Children()) > 0:
		q.renamed[n.Children()[0]] = q.renamed[n]
	case n.Type() == ast.QueryRecursive:
		q.renamed[n.Left()] = q.renamed[n]
	}
	if n.Type() == ast.QuerySetOperation && (q.sorted[n] || sortsByExpression(n)) {
		for _, branch := range n.Children() {
			q.sorted[branch] = true
		}
	}
	return true
}

func sortsByExpression(query *ast.Node) bool {
	return ast.AnyContains(query.Modifiers(), func(n *ast.Node) bool {
		switch n.Class() {
		case "", ast.ClassConstant, ast.ClassStar:
			return false
		}
		return !isBareName(n)
	})
}

// Joins returns the SELECT nodes that join tables, the largest first.
func (q *Query) Joins() []resolve.Select {
	joins := seq.Filter(q.Resolver.Selects, func(s resolve.Select) bool { return q.Size(s.Node) > 1 })
	slices.SortStableFunc(joins, func(a, b resolve.Select) int { return q.Size(b.Node) - q.Size(a.Node) })
	return joins
}

// CheckReplaceable refuses a SELECT that must stay as it is because of where it stands.
func (q *Query) CheckReplaceable(s resolve.Select) {
	switch {
	case s.InStep:
		fault.Refuse("a join in the step of a recursive CTE, which runs where its recursion does")
	case q.sorted[s.Node]:
		fault.Refuse("a set operation whose ORDER BY repeats an expression, in place of its name or position")
	}
}

// Replace has Rewritten call build for what stands in the place of the block's SELECT.
func (b *Block) Replace(build func() *ast.Node) {
	b.replacements[b.Select] = build
	for _, body := range b.merged {
		b.Query.merged[body] = true
	}
}

// Result returns the whole query with the replacements in it.
func (q *Query) Result() *ast.Node { return q.Rewritten(q.Resolver.Query) }

// Replaced returns the number of blocks that have a replacement.
func (q *Query) Replaced() int { return len(q.replacements) }

// IsMerged reports whether a SELECT is gone, as part of a block that has a replacement.
func (q *Query) IsMerged(node *ast.Node) bool { return q.merged[node] }

// Rewritten returns a part of the query with the replacements in it.
func (q *Query) Rewritten(part *ast.Node) *ast.Node {
	return part.Rewrite(func(n *ast.Node) *ast.Node {
		if build := q.replacements[n]; build != nil {
			return build()
		}
		return nil
	})
}

// Describe names the join of a SELECT by its first tables.
func Describe(node *ast.Node) string {
	const shown = 6
	var names []string
	for _, table := range node.From().JoinedTables() {
		if name := resolve.Alias(table); name != "" {
			names = append(names, name)
		} else {
			names = append(names, "a subquery")
		}
	}
	if len(names) > shown {
		names = append(names[:shown], "...")
	}
	if len(names) == 1 {
		return "the join over " + names[0]
	}
	return "the join of " + strings.Join(names, ", ")
}
