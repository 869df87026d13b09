package prefilter

import (
	"cmp"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
	"github.com/quiver-duckdb/quiver/internal/sql/estimate"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// fewRows may be fed to a lookup however small the inputs of the join are.
const fewRows = 100_000

// A lookupTable is a table that the groups are joined with, or a scalar subquery beside them.
type lookupTable struct {
	// node is a table reference or, if scalar is set, the query of the subquery.
	node       *ast.Node
	scalar     bool
	name, mark string
	// query gives its rows where the operator stands. If it only reads a CTE that DuckDB stores, shared is set.
	query  *ast.Node
	shared bool
	// verdicts must all be true for it to be fed.
	verdicts []func() bool
}

// askLookupTables returns the tables that may become lookups, and queues what has to be known of them.
func (g Groups) askLookupTables(readers []reader) (tables []*lookupTable) {
	estimates := estimate.New(g.Resolver)
	add := func(t *lookupTable) {
		if g.canMove(t.query) {
			t.mark, t.verdicts = tableMark(len(tables)), g.askVerdicts(t, estimates)
			tables = append(tables, t)
		}
	}
	for _, r := range readers {
		for _, table := range r.node.From().JoinedTables() {
			if r.table != nil && table != r.table && table.Sample() == nil {
				add(g.newTable(table))
			}
		}
		clauses := slices.Concat(block.LaterClauses(r.node), r.node.SelectList())
		if r.table != nil {
			clauses = append(clauses, r.node.Where())
		}
		ast.List(clauses...).Walk(func(n *ast.Node) bool {
			if n.Class() == ast.ClassSubquery && n.SubqueryKind() == ast.SubqueryScalar {
				add(&lookupTable{node: n.Subquery(), scalar: true, name: "a scalar subquery", query: n.Subquery()})
			}
			return !n.IsQuery()
		})
	}
	return tables
}

func (g Groups) newTable(table *ast.Node) *lookupTable {
	t := &lookupTable{node: table, name: cmp.Or(resolve.Alias(table), "a subquery"), query: resolve.AsQuery(table)}
	if reference, isCTE := g.Resolver.Reference(table); isCTE {
		t.shared = g.isShared(reference.CTE)
		if !t.shared {
			t.query = reference.CTE.Query()
		}
	}
	return t
}

// isShared reports whether DuckDB stores a CTE anyway, and the SELECT of the groups can read it.
func (g Groups) isShared(cte *resolve.CTE) bool {
	holdsGroups := func(n *ast.Node) bool { return n.Contains(func(part *ast.Node) bool { return part == g.Select }) }
	if len(cte.Uses) < 2 || cte.Materialization() == ast.MaterializeNever || !holdsGroups(cte.Owner) {
		return false
	}
	for _, earlier := range cte.Owner.CTEs() {
		if holdsGroups(earlier.Query()) {
			return false
		}
		if earlier.Query() == cte.Query() {
			break
		}
	}
	return true
}

// canMove reports whether the names of tables in a query mean the same in the SELECT of the groups.
func (g Groups) canMove(query *ast.Node) bool {
	return !g.ReadsShadowedName(query) && !query.Contains(func(n *ast.Node) bool {
		reference, isCTE := g.Resolver.Reference(n)
		return n == g.Select || n.IsTable(ast.TableJoin) || isCTE && !g.isShared(reference.CTE)
	})
}

// askVerdicts asks whether a table stands alone, repeats its rows, and reads nothing larger than the join does.
func (g Groups) askVerdicts(t *lookupTable, estimates *estimate.Estimator) []func() bool {
	if t.shared {
		return nil
	}
	rowType, repeats := g.Resolver.RowType(t.node), g.Resolver.Repeats(t.node)
	verdicts := []func() bool{func() bool {
		_, err := rowType()
		return err == nil && repeats() == nil
	}}
	whole, _ := g.Resolver.Standalone(g.Select)
	joined := g.leavesOf(whole)
	for _, leaf := range g.leavesOf(t.query) {
		if slices.ContainsFunc(joined, func(other *ast.Node) bool { return g.Resolver.SameSource(leaf, other) }) {
			continue
		}
		size, joinedSizes := estimates.Rows(leaf), seq.Map(joined, estimates.Rows)
		verdicts = append(verdicts, func() bool {
			rows, known := size()
			return known && (rows <= fewRows || slices.ContainsFunc(joinedSizes, func(otherSize estimate.Count) bool {
				otherRows, otherKnown := otherSize()
				return otherKnown && rows <= otherRows
			}))
		})
	}
	return verdicts
}

func (g Groups) leavesOf(query *ast.Node) (leaves []*ast.Node) {
	query.Walk(func(n *ast.Node) bool {
		if g.Resolver.IsLeaf(n) {
			leaves = append(leaves, n)
		}
		return true
	})
	return leaves
}

// marked returns what stands for the node while the query is bound, given that node's stub.
func (t *lookupTable) marked(stub *ast.Node) *ast.Node {
	if t.scalar {
		return withMark(ast.Select(ast.Derived(stub), ast.Star()), t.mark)
	}
	return ast.Derived(withMark(ast.Select(stub, ast.Star()), t.mark)).As(resolve.Alias(t.node))
}

// find returns the marked projection if the child of a join is this table, or else nil. DuckDB puts
// operators above a scalar subquery that leave one row.
func (t *lookupTable) find(o *bound.Operator) *bound.Operator {
	for t.scalar && !hasMark(o, t.mark) && len(o.Children) == 1 && o.Kind != bound.Filter && isOneValue(o) {
		o = o.Children[0]
	}
	if !hasMark(o, t.mark) {
		return nil
	}
	return o
}

func isOneValue(o *bound.Operator) bool {
	return o.Kind == bound.Projection && len(o.Types) == 1 || o.Kind == bound.GroupBy && len(o.Keys) == 0
}

// mayBeFed reports whether the table, which has this plan, gives the same rows twice at a linear cost.
func (t *lookupTable) mayBeFed(definition *bound.Operator) bool {
	repeats := true
	definition.Walk(func(o *bound.Operator) {
		switch o.Kind {
		case bound.Get, bound.CTERef, bound.DummyScan, bound.Values, bound.Projection, bound.Filter:
		case bound.GroupBy:
			repeats = repeats && seq.All(o.Aggregates, ignoresOrder) && seq.All(o.Keys, isExact)
		case bound.Distinct:
			repeats = repeats && len(o.Keys) == len(o.Types) && seq.All(o.Keys, func(key *expr.Expr) bool { return key.Kind == expr.Column && isExact(key) })
		default:
			repeats = false
		}
	})
	return t.shared || repeats && seq.All(t.verdicts, func(verdict func() bool) bool { return verdict() })
}

func isExact(key *expr.Expr) bool {
	return key.Type.Exact() && !key.Contains(func(part *expr.Expr) bool { return part.Type.Collation != "" })
}

func ignoresOrder(call expr.Aggregate) bool {
	properties, _ := agg.Lookup(call.Name, len(call.Arguments))
	return properties.OrderInsensitive
}

// canFail reports whether a column of a plan may raise an error.
func canFail(plan *bound.Operator) (fails bool) {
	plan.Walk(func(o *bound.Operator) {
		fails = fails || o.Kind == bound.Projection && slices.ContainsFunc(o.Expressions, (*expr.Expr).CanFail)
		for _, call := range o.Aggregates {
			fails = fails || slices.ContainsFunc(call.Arguments, (*expr.Expr).CanFail)
		}
	})
	return fails
}
