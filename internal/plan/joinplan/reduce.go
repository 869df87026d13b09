package joinplan

import (
	"maps"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// reduction is the form of a join's result, with the upper SELECT that goes with it.
type reduction struct {
	form       wcojop.Form
	upper      *ast.Node
	aggregates []pushed
	// needed, unless nil, holds all in the upper SELECT that can read a column as it is in the join.
	needed []*ast.Node
	// apart are the columns of DISTINCT aggregates, if there are several, for wcojop.Query.Apart.
	apart []field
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
	if columns := s.distinctColumns(finishers); columns != nil && g.complete() {
		if partial.form = wcojop.Groups; len(columns) > 1 {
			partial.apart = columns
		}
		for _, c := range s.calls {
			finishers[c.written] = finishers[c.written].With("distinct", nil)
		}
	}
	partial.upper = upper.Replace(finishers)
	return partial
}

// distinctColumns returns the columns of the DISTINCT aggregates, if nothing else but the keys is
// needed to finish. The operator can then group by each of them too, and DISTINCT can go.
func (s *summary) distinctColumns(finishers map[*ast.Node]*ast.Node) (columns []field) {
	keys, ok := s.keys()
	rest, skipNulls := maps.Clone(finishers), true
	for _, c := range filter(s.calls, func(c *call) bool { return c.bound.Distinct }) {
		e := s.distinctColumn(c)
		if e == nil {
			return nil
		}
		enter(&columns, e.field)
		rest[c.written], skipNulls = c.written.WithArguments(), skipNulls && slices.Contains(pushable, c.bound.Name)
	}
	// Of several columns, each is NULL in the groups of the others, and only its aggregates may read it.
	isKey := func(f field) bool { return slices.ContainsFunc(keys, func(key *entry) bool { return key.field == f }) }
	if !ok || len(columns) > 1 && (!skipNulls || slices.ContainsFunc(columns, isKey)) {
		return nil
	}
	read := s.reads(append(slices.Collect(maps.Values(rest)), s.upper.Replace(rest).Get("select_list"))...)
	if !all(read, func(e *entry) bool { return isKey(e.field) || slices.Equal(columns, []field{e.field}) }) {
		return nil
	}
	return columns
}

// distinctColumn returns the column that a call takes as it is, if the operator can group by it.
func (s *summary) distinctColumn(c *call) *entry {
	arguments := c.written.Arguments()
	if len(arguments) != 1 || !c.asWritten(s.inquiry) || c.bound.Arguments[0].Kind != expr.Column {
		return nil
	}
	if e := s.scope.plain(arguments[0]); e != nil && s.groupable(e) {
		return e
	}
	return nil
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
