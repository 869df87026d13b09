package joinplan

import (
	"slices"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/ast"
	"github.com/quiver-duckdb/quiver/internal/binder"
	"github.com/quiver-duckdb/quiver/internal/bound"
	"github.com/quiver-duckdb/quiver/internal/expr"
	"github.com/quiver-duckdb/quiver/internal/survey"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// summary is what a SELECT wants of its join when it has GROUP BY, aggregates or DISTINCT, so that
// the rows need not be listed.
type summary struct {
	*inquiry
	upper *ast.Node
	calls []*call
	// whole is the bound plan of the SELECT, if only that can show what its functions are.
	whole survey.Future[binder.Answer]
	// subqueries are those outside WHERE. An aggregate in one that is not closed may be this SELECT's.
	subqueries []survey.Future[*binder.Shape]
}

func grouped(node *ast.Node) bool {
	return len(node.List("group_expressions")) > 0 || len(node.List("group_sets")) > 0 || groupsByAll(node)
}

func groupsByAll(node *ast.Node) bool { return node.Text("aggregate_handling") == "FORCE_AGGREGATES" }

// distinct reports whether a SELECT has DISTINCT without ON.
func distinct(node *ast.Node) bool {
	modifier := node.Modifier(ast.ModifierDistinct)
	return modifier != nil && len(modifier.List("distinct_on_targets")) == 0
}

// laterClauses returns the clauses of a SELECT that are evaluated after grouping, but for its list.
func laterClauses(node *ast.Node) []*ast.Node {
	return []*ast.Node{node.Get("having"), node.Get("qualify"), node.Get("modifiers")}
}

// walkResults visits the expressions in the select list and the later clauses, outside subqueries.
func walkResults(node *ast.Node, visit func(*ast.Node) bool) {
	for _, clause := range append(laterClauses(node), node.Get("select_list")) {
		clause.Walk(func(n *ast.Node) bool { return visit(n) && !n.IsQuery() })
	}
}

// summarizes reports whether a SELECT may need less than all the rows of its FROM clause.
func summarizes(node *ast.Node) (found bool) {
	walkResults(node, func(n *ast.Node) bool {
		found = found || isAggregate(n)
		return !found
	})
	return found || grouped(node) || distinct(node)
}

// askSummary queues what has to be known to avoid listing rows. It returns nil if they are needed.
func (b *block) askSummary(upper *ast.Node) *summary {
	if !summarizes(upper) {
		return nil
	}
	s := &summary{inquiry: &inquiry{block: b}, upper: upper}
	resolved, opaque := true, len(b.unresolved) > 0
	walkResults(upper, func(n *ast.Node) bool {
		switch {
		case isAggregate(n):
			c := &call{written: n, resolved: b.scope.resolve(n), at: -1}
			s.calls, resolved = append(s.calls, c), resolved && c.resolved != nil
			return false
		case n.IsQuery():
			s.subqueries, opaque = append(s.subqueries, b.survey.Shape(n)), true
		case n.Class() == ast.ClassWindow || n.Class() == ast.ClassFunction && !n.Flag("is_operator"):
			opaque = true
		}
		return true
	})
	// GROUP BY ALL does nothing if it finds no key and no aggregate.
	isColumn := func(item *ast.Node) bool { return b.scope.plain(item) != nil }
	if !resolved || groupsByAll(upper) && len(s.calls) == 0 && !slices.ContainsFunc(upper.SelectList(), isColumn) {
		return nil
	}
	if opaque = opaque || upper.Get("group_expressions").Contains(func(n *ast.Node) bool {
		return n.IsQuery() || n.Class() == ast.ClassFunction && !n.Flag("is_operator")
	}); opaque {
		skeleton, err := b.survey.Skeleton(marked(b.node), nil)
		if err != nil {
			return nil
		}
		s.whole = b.survey.Ask(binder.PlanApart, skeleton)
	}
	for _, c := range s.calls {
		c.ask(s.inquiry)
	}
	s.send()
	return s
}

// understood reports whether the calls are all the aggregates of the SELECT, and nothing in it
// depends on how often it is evaluated.
func (s *summary) understood() bool {
	if s.receive() != nil {
		return false
	}
	if !all(s.calls, func(c *call) bool { return c.receive(s.inquiry) }) {
		return false
	}
	for _, shape := range s.subqueries {
		if _, err := shape(); err != nil {
			return false
		}
	}
	if s.whole == nil {
		return true
	}
	plan, err := decodePlan(s.whole)
	if err != nil || plan.Unrepeatable != "" {
		return false
	}
	if !s.aggregates() {
		hidden := false
		plan.Root.Walk(func(o *bound.Operator) { hidden = hidden || o.Kind == bound.GroupBy || o.Kind == bound.Window })
		return !hidden
	}
	o := plan.Root
	for o.Kind != bound.GroupBy && len(o.Children) > 0 {
		if o.Kind == bound.CTE {
			o = o.Children[1]
		} else {
			o = o.Children[0]
		}
	}
	return o.Kind == bound.GroupBy && all(o.Aggregates, isMarked)
}

// mark tells, in a bound plan, the aggregates that the SELECT names from those that a macro or an
// unknown name stands for.
const mark = "quiver_named_aggregate"

func marked(node *ast.Node) *ast.Node {
	calls := map[*ast.Node]*ast.Node{}
	walkResults(node, func(n *ast.Node) bool {
		if isAggregate(n) {
			calls[n] = n.With("filter", ast.And(ast.Operator(ast.IsNotNull, ast.String(mark)), n.Get("filter")))
		}
		return calls[n] == nil
	})
	return node.Replace(calls)
}

func isMarked(call expr.Aggregate) (found bool) {
	if call.Filter != nil {
		call.Filter.Walk(func(e *expr.Expr) { found = found || e.Kind == expr.Constant && e.Value.Bytes == mark })
	}
	return found
}

// aggregates reports whether the SELECT aggregates, rather than only having DISTINCT.
func (s *summary) aggregates() bool { return len(s.calls) > 0 || grouped(s.upper) }

// reduction is the form of a join's result, with the upper SELECT that goes with it.
type reduction struct {
	form       wcojop.Form
	upper      *ast.Node
	aggregates []pushed
	// needed, unless nil, holds all in the upper SELECT that can read a column as it is in the join.
	needed []*ast.Node
}

// reduce chooses how much of the summary the operator computes.
func (s *summary) reduce(g *graph, upper *ast.Node) reduction {
	rows := reduction{form: wcojop.Rows, upper: upper}
	if s == nil || slices.ContainsFunc(g.residuals, func(c *condition) bool { return c.volatile }) || !s.understood() {
		return rows
	}
	if g.complete() {
		if complete, ok := s.reduceFully(g); ok {
			return complete
		}
	}
	partial := reduction{form: wcojop.Partial}
	finishers := map[*ast.Node]*ast.Node{}
	var kept []*ast.Node
	for _, c := range s.calls {
		finisher := c.finisher(s.inquiry, g, &partial)
		if finisher == nil {
			return rows
		}
		finishers[c.written], kept = finisher.As(c.written.Alias()), append(kept, finisher)
	}
	if s.aggregates() {
		partial.needed = slices.Concat(kept, upper.Replace(finishers).SelectList(), upper.List("group_expressions"), s.unresolved)
		for _, e := range s.impliedKeys() {
			partial.needed = append(partial.needed, s.scope.reference(e))
		}
	}
	if g.complete() && s.hasOneDistinctColumn(partial.needed) {
		partial.form = wcojop.Groups
		for _, c := range s.calls {
			finishers[c.written] = finishers[c.written].With("distinct", nil)
		}
	}
	partial.upper = upper.Replace(finishers)
	return partial
}

// hasOneDistinctColumn reports whether all the DISTINCT aggregates are of one column, and nothing
// else but the keys is needed. The operator can then group by that column too, and DISTINCT can go.
func (s *summary) hasOneDistinctColumn(needed []*ast.Node) bool {
	var column *entry
	for _, c := range s.calls {
		if !c.bound.Distinct {
			continue
		}
		arguments := c.written.Arguments()
		if len(arguments) != 1 || !c.asWritten(s.inquiry) || c.bound.Arguments[0].Kind != expr.Column {
			return false
		}
		e := s.scope.plain(arguments[0])
		if e == nil || !s.groupable(e) || column != nil && column != e {
			return false
		}
		column = e
	}
	keys, ok := s.keys()
	return ok && column != nil && all(s.reads(needed...), func(e *entry) bool { return e == column || slices.Contains(keys, e) })
}

// reduceFully leaves DuckDB no grouping to do, which is possible if the keys are columns that the
// operator can tell apart and it can compute every aggregate.
func (s *summary) reduceFully(g *graph) (reduction, bool) {
	complete := reduction{form: wcojop.Groups}
	results := map[*ast.Node]*ast.Node{}
	for _, c := range s.calls {
		whole, ok := c.whole(s.inquiry, g)
		if !ok {
			return reduction{}, false
		}
		results[c.written] = complete.push(whole).As(c.written.Alias())
	}
	keys, ok := s.keys()
	upper := s.upper.Replace(results)
	read := []*ast.Node{upper.Get("select_list")}
	if !s.aggregates() {
		read = append(read, laterClauses(upper)...)
	}
	isKey := func(e *entry) bool { return slices.Contains(keys, e) }
	if !ok || !all(s.reads(read...), isKey) || upper.Contains(func(n *ast.Node) bool { return n.Type() == "GROUPING_FUNCTION" }) {
		return reduction{}, false
	}
	if s.aggregates() {
		upper = upper.WithGroupBy().WithHaving(nil).WithWhere(upper.Get("having"))
	} else {
		upper = upper.With("modifiers", ast.List(filter(upper.List("modifiers"), func(modifier *ast.Node) bool {
			return modifier.Type() != ast.ModifierDistinct
		})...))
	}
	complete.upper, complete.needed = upper, []*ast.Node{}
	for _, key := range keys {
		complete.needed = append(complete.needed, s.scope.reference(key))
	}
	return complete, true
}

// keys returns the columns that the SELECT groups by, if it groups by nothing else.
func (s *summary) keys() (keys []*entry, ok bool) {
	list, written, sets := s.upper.SelectList(), s.upper.List("group_expressions"), s.upper.List("group_sets")
	if len(sets) > 1 || len(sets) == 1 && len(sets[0].Items()) != len(written) {
		return nil, false
	}
	if groupsByAll(s.upper) || !s.aggregates() {
		written = filter(list, func(item *ast.Node) bool { return !item.Contains(isAggregate) })
	}
	for _, key := range written {
		e := s.scope.plain(key)
		if e == nil && !slices.Contains(list, key) {
			e = s.scope.plain(selected(list, key))
		}
		if e == nil || !s.groupable(e) {
			return nil, false
		}
		keys = append(keys, e)
	}
	return keys, all(s.impliedKeys(), func(e *entry) bool { return slices.Contains(keys, e) })
}

// impliedKeys returns the columns of HAVING outside aggregates, which GROUP BY ALL groups by too.
func (s *summary) impliedKeys() []*entry {
	if !groupsByAll(s.upper) {
		return nil
	}
	outside := s.upper.Get("having").Rewrite(func(n *ast.Node) *ast.Node {
		if isAggregate(n) || n.Class() == ast.ClassColumn && len(n.Path()) == 1 && s.isAlias(n.Name()) {
			return ast.Null()
		}
		return nil
	})
	return s.reads(outside)
}

// groupable reports whether values of a column that DuckDB takes for equal are the same value.
func (p *planner) groupable(e *entry) bool {
	t := e.field.column().Type
	return t.Exact() && equatable(t) && t.Ordered() && !p.collated(t)
}

// selected returns the select item that a key of GROUP BY names by position or alias, or nil.
func selected(list []*ast.Node, key *ast.Node) *ast.Node {
	literal := key.Get("literal")
	if at, err := strconv.Atoi(literal.Text("text")); err == nil && literal.Text("kind") == "INTEGER" && 1 <= at && at <= len(list) {
		return list[at-1]
	}
	named := filter(list, func(item *ast.Node) bool { return item.Alias() != "" && ast.SameName(item.Alias(), key.Name()) })
	if key.Class() == ast.ClassColumn && len(key.Path()) == 1 && len(named) == 1 {
		return named[0]
	}
	return nil
}
