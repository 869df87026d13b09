// Package prefilter finds out which groups of a join the rest of the query drops, so that the operator
// need not return them.
//
// DuckDB binds the whole query with a marked stand-in for the groups. Going up from that mark, each
// filter, projection and join by a key becomes a step (steps.go, lookup.go), until a rank or an
// ORDER BY with LIMIT ends the way (ranking.go). The SQL stays as it is, and DuckDB repeats all of this
// on the groups that are left. No result can tell, for these reasons:
//
//  1. Nothing else reads the groups, and nothing in the query is volatile.
//  2. A condition is taken only through operators that treat each row by itself.
//  3. Groups are ranked only if every condition and join below the rank has a step, so that the
//     operator ranks the rows that DuckDB would. Dropping later ones changes the place of none that is kept.
//  4. Whatever can raise an error below the rank has a step too, and a group that raises one is returned.
//  5. A table that is looked up gives the same rows to the operator and to DuckDB.
package prefilter

import (
	"slices"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// Groups is the result of a join whose grouping the operator finishes.
type Groups struct {
	*block.Block
	Consumer block.Consumer
	// Names are those of the SELECT's columns.
	Names []string
	// Columns are the operator's, as the Consumer reads them.
	Columns []Column
	// Feeds is the number of the operator's inputs so far.
	Feeds int
}

// Column is one of the operator's result.
type Column struct {
	Name string
	Type *column.Type
	// Example is a resolved expression of that type. It is needed unless the type has a plain name.
	Example *ast.Node
	// MayOverflow says that reading it can raise an error.
	MayOverflow bool
}

// Plan returns the prefilter of some groups and the further inputs that it reads, or nil.
func Plan(g Groups) (*wcojop.Prefilter, []binder.Input) {
	readers := g.readers()
	if !mayDropGroups(readers) {
		return nil, nil
	}
	tables := g.askLookupTables(readers)
	plan := g.bind(tables)
	if plan == nil || plan.Unrepeatable != "" {
		return nil, nil
	}
	w := newWay(plan.Root)
	start := w.find(groupsMark)
	types := seq.Map(g.Columns, func(c Column) *column.Type { return c.Type })
	if start == nil || !slices.EqualFunc(start.Types, types, (*column.Type).Equal) {
		return nil, nil
	}
	b := newBuilder(g, w, tables, types)
	b.climb(start)
	return b.finish()
}

// A reader is a SELECT through which the groups pass, and its table that gives them, if it is not their own.
type reader struct{ node, table *ast.Node }

// readers returns the SELECT of the groups and those above it, as long as each is the only one to read the last.
func (g Groups) readers() []reader {
	readers := []reader{{node: g.Select}}
	for found := true; found; {
		found = false
		last := readers[len(readers)-1].node
		for _, s := range g.Resolver.Selects {
			tables := s.Node.From().JoinedTables()
			if at := slices.IndexFunc(tables, func(table *ast.Node) bool { return g.onlyUseOf(table) == last }); at >= 0 {
				readers, found = append(readers, reader{s.Node, tables[at]}), true
				break
			}
		}
	}
	return readers
}

// onlyUseOf returns the query behind a table reference, if nothing else reads it.
func (g Groups) onlyUseOf(table *ast.Node) *ast.Node {
	if reference, isCTE := g.Resolver.Reference(table); isCTE && len(reference.CTE.Uses) == 1 && !reference.CTE.Recursive() {
		return reference.CTE.Query()
	}
	return table.Subquery()
}

// mayDropGroups reports whether the text has anything that is worth a round.
func mayDropGroups(readers []reader) bool {
	return slices.ContainsFunc(readers, func(r reader) bool {
		filters := r.table == nil && r.node.Having() != nil || r.table != nil && (r.node.Where() != nil || r.node.From().On() != nil)
		return filters || r.node.Qualify() != nil || r.node.Modifier(ast.ModifierLimit) != nil
	})
}

// bind returns the plan of the whole query with marks on the groups and on the tables, or nil.
func (g Groups) bind(tables []*lookupTable) *bound.Plan {
	standIns := map[*ast.Node]*ast.Node{}
	stub := func(tree *ast.Node) *ast.Node {
		return tree.Rewrite(func(n *ast.Node) *ast.Node {
			if standIns[n] != nil || !g.Resolver.IsLeaf(n) {
				return standIns[n]
			}
			leaf, _ := g.Resolver.Stubbed(n, nil)
			return leaf
		})
	}
	for _, t := range tables {
		standIns[t.node] = t.marked(stub(t.node))
	}
	upper := stub(g.Consumer.AsWritten()).WithFrom(ast.Derived(g.standIn()).As(block.JoinAlias))
	standIns[g.Select] = resolve.Named(upper, g.Names)
	stubbed, err := g.Resolver.Stubbed(g.Resolver.Query, standIns)
	if err != nil || binder.CheckDepth(stubbed) != nil {
		return nil
	}
	plan, err := typing.AwaitPlan(g.Resolver.Ask(binder.PlanApart, stubbed))
	if err != nil {
		return nil
	}
	return plan
}

// standIn returns a marked query with the operator's columns.
func (g Groups) standIn() *ast.Node {
	list := seq.Map(g.Columns, func(c Column) *ast.Node {
		if block.HasPlainName(c.Type) {
			return ast.Cast(ast.Null(), ast.TypeOf(c.Type)).As(c.Name)
		}
		return c.Example.As(c.Name)
	})
	var from *ast.Node
	for _, r := range g.RelationsOf(ast.List(list...)) {
		from = ast.CommaJoin(from, g.Resolver.StandIn(r.RowType, r.Table).As(r.Alias()))
	}
	return withMark(ast.Select(from, list...), groupsMark)
}

const groupsMark = "quiver_groups"

func tableMark(number int) string { return "quiver_lookup_" + strconv.Itoa(number) }

// withMark gives a SELECT a WHERE clause by which hasMark knows its projection in a plan.
func withMark(query *ast.Node, mark string) *ast.Node {
	return query.WithWhere(ast.Operator(ast.IsNotNull, ast.String(mark)))
}

func hasMark(o *bound.Operator, mark string) bool {
	if o.Kind != bound.Projection || o.Children[0].Kind != bound.Filter {
		return false
	}
	conditions := o.Children[0].Expressions
	return len(conditions) == 1 && conditions[0].Is(expr.IsNotNull) && conditions[0].Args[0].Value.Bytes == mark
}
