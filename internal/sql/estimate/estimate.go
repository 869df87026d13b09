// Package estimate learns from DuckDB's optimizer, while a statement is still being bound, how large
// its inputs are. The answers guide auto, and never bear on a result.
//
// A serialized plan carries no estimates, but the optimizer's choices show them: it folds the
// count(*) of a table or a Parquet file into a constant, filters one side of a join by the range of the
// other, and puts the smaller side of a cross product on the right.
//
//	estimate.go      the questions, which share rounds
//	statistic.go     what can be asked of a column, and its number of distinct values
//	ranges.go        its least and greatest value
//	view.go          estimates from what is known so far, and when to ask for more
//	lineage.go       subqueries and CTEs; selectivity.go estimates their filters
//	memory.go        inputs that are too large
package estimate

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// Count is a number of rows that has been asked for. Like a resolve.Future, it waits for the answer.
type Count func() (rows int64, known bool)

// Verdict is the answer to Exceeds, which it waits for likewise.
type Verdict func() (exceeds, known bool)

// Unknown is the Verdict on a question that was not asked.
func Unknown() (exceeds, known bool) { return false, false }

// Estimator asks about the tables of one query. Each question to DuckDB has a fixed cost, so all
// that it is asked between two rounds becomes one, with a branch of a UNION ALL for each part.
type Estimator struct {
	resolver *resolve.Resolver
	tables   []*ast.Node
	counts   []Count
	ofText   map[*ast.Node]Count
	parts    []*part
	sent     int

	statistics []*statistic
	// sized holds the nodes that AskSizes has seen, and restrictions the results of timesRestricted.
	sized        map[*ast.Node]bool
	restrictions map[string]int
}

// part is a SELECT of one number. Its plan is nil if DuckDB cannot give it.
type part struct {
	query *ast.Node
	plan  func() *ast.Node
	// retry says to ask again, alone, if there is no plan. One view of a CSV file is enough to fail the whole question.
	retry bool
}

// New returns an Estimator whose questions share the resolver's rounds.
func New(s *resolve.Resolver) *Estimator {
	e := &Estimator{resolver: s, ofText: map[*ast.Node]Count{}, sized: map[*ast.Node]bool{}, restrictions: map[string]int{}}
	s.BeforeEachRound(e.send)
	return e
}

// Rows asks for the size of a table reference. It is known for a table, a Parquet file, and a view
// that only picks columns of those, and roughly for CSV.
func (e *Estimator) Rows(table *ast.Node) Count {
	exact := e.exactRows(table)
	return func() (int64, bool) {
		if rows, known := exact(); known {
			return rows, true
		}
		return e.textRows(table)
	}
}

// textRows estimates the rows of a CSV or JSON file, once for each table reference.
func (e *Estimator) textRows(table *ast.Node) (int64, bool) {
	if e.ofText[table] == nil {
		e.ofText[table] = sync.OnceValues(func() (int64, bool) { return e.resolver.TextRows(table) })
	}
	return e.ofText[table]()
}

// exactRows is known only for a table that has statistics.
func (e *Estimator) exactRows(table *ast.Node) Count {
	if at := slices.IndexFunc(e.tables, func(other *ast.Node) bool { return e.resolver.SameSource(table, other) }); at >= 0 {
		return e.counts[at]
	}
	if in := e.resolver.Pinned(table); in != nil {
		return func() (int64, bool) { return int64(in.Rows()), true }
	}
	if !e.resolver.IsLeaf(table) || readsText(table) {
		return func() (int64, bool) { return 0, false }
	}
	plan := e.optimize(ast.Select(table.Bare(), ast.Builtin("count_star")), true)
	count := func() (int64, bool) {
		folded, _ := resolve.FoldedCount(plan())
		rows, err := strconv.ParseInt(folded, 10, 64)
		if err == nil {
			e.resolver.NoteCounted(table)
		}
		return rows, err == nil
	}
	e.tables, e.counts = append(e.tables, table), append(e.counts, count)
	return count
}

// readsText reports whether binding a table would sniff a file, only to learn nothing of its size.
func readsText(table *ast.Node) bool {
	function := ast.Fold(table.Function().Name())
	return resolve.IsFile(table) && ast.Fold(path.Ext(table.Name())) != ".parquet" ||
		strings.HasPrefix(function, "read_") && function != "read_parquet"
}

// hasNoPlan reports whether a node is a table whose scan DuckDB cannot print.
func (e *Estimator) hasNoPlan(n *ast.Node) bool {
	return resolve.IsFile(n) || e.resolver.HasNoPlan(n) || n.IsTable(ast.TableCall) && strings.HasPrefix(ast.Fold(n.Function().Name()), "read_")
}

// Plan asks for DuckDB's own plan of a part of the query. It is nil if that reads a file.
func (e *Estimator) Plan(query *ast.Node) func() *ast.Node {
	query, err := e.resolver.Standalone(query)
	if err != nil || query.Contains(e.hasNoPlan) {
		return func() *ast.Node { return nil }
	}
	future := e.resolver.Ask(binder.OptimizedApart, query)
	return func() *ast.Node {
		answer, _ := future()
		return answer.Plan
	}
}

// Exceeds asks whether DuckDB expects more than so many rows of a query, which may read the
// resolver's leaves and CTEs. It is not known for one that reads a file.
func (e *Estimator) Exceeds(query *ast.Node, rows int64) Verdict {
	query, err := e.resolver.Standalone(query)
	if err != nil || query.Contains(e.hasNoPlan) {
		return Unknown
	}
	const seriesFunction = "generate_series"
	series := ast.TableFunction(ast.Builtin(seriesFunction, ast.Integer(max(rows-1, 0))))
	plan := e.optimize(ast.Select(ast.CommaJoin(ast.Derived(query), series), ast.Integer(0)), false)
	return func() (bool, bool) {
		sides := find(plan(), ast.PlanCrossProduct).Children()
		if len(sides) != 2 {
			return false, plan() == emptyPlan
		}
		return sides[1].Contains(func(n *ast.Node) bool { return slices.Contains(n.PlanFunctionPath(), seriesFunction) }), true
	}
}

// emptyPlan stands for a branch that the optimizer removed, as it has no rows.
var emptyPlan = ast.Object()

func (e *Estimator) optimize(query *ast.Node, retry bool) func() *ast.Node {
	at := slices.IndexFunc(e.parts, func(p *part) bool { return p.query.Equal(query) })
	if at < 0 {
		at, e.parts = len(e.parts), append(e.parts, &part{query: query, retry: retry})
	}
	return func() *ast.Node {
		if e.parts[at].plan == nil {
			e.send()
		}
		return e.parts[at].plan()
	}
}

func (e *Estimator) send() {
	parts := e.parts[e.sent:]
	e.sent = len(e.parts)
	if len(parts) == 0 {
		return
	}
	tag := func(i int) string { return "quiver_part_" + strconv.Itoa(i) }
	branches := make([]*ast.Node, len(parts))
	for i, p := range parts {
		branches[i] = p.query.WithSelectList(append(p.query.SelectList(), ast.String(tag(i)))...)
	}
	future := e.resolver.Ask(binder.OptimizedApart, ast.UnionAll(branches...))
	whole := func() *ast.Node {
		answer, _ := future()
		return answer.Plan
	}
	for i, p := range parts {
		p.plan = sync.OnceValue(func() *ast.Node {
			if whole() == nil {
				return e.askAlone(p, parts)
			}
			branch := emptyPlan
			whole().Walk(func(n *ast.Node) bool {
				if slices.ContainsFunc(n.PlanExpressions(), func(e *ast.Node) bool { return e.PlanValue() == tag(i) }) {
					branch = n
				}
				return branch == emptyPlan
			})
			return branch
		})
	}
}

// askAlone returns the plan of one part of a question that has failed. All that retry share one round.
func (e *Estimator) askAlone(wanted *part, parts []*part) *ast.Node {
	if !wanted.retry || len(parts) == 1 {
		return nil
	}
	for _, p := range parts {
		if p.retry {
			e.resolver.Ask(binder.OptimizedApart, p.query)
		}
	}
	answer, _ := e.resolver.Ask(binder.OptimizedApart, wanted.query)()
	return answer.Plan
}

// find returns the first node of a type, or nil.
func find(plan *ast.Node, typ string) *ast.Node {
	return findFunc(plan, func(n *ast.Node) bool { return n.Type() == typ })
}

func findFunc(plan *ast.Node, test func(*ast.Node) bool) (found *ast.Node) {
	plan.Walk(func(n *ast.Node) bool {
		if found == nil && test(n) {
			found = n
		}
		return found == nil
	})
	return found
}
