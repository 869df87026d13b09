package aggregation

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// A grouping key or DISTINCT argument that is an expression over one relation becomes a computed
// column of it. The join is then grouped by the expression's few values, not by the many of its columns.
// Of a key over several relations, the parts that read one do, and DuckDB computes the rest from them.

// expressionKey is a resolved key, and where the request has its largest parts that read one relation.
type expressionKey struct {
	node  *ast.Node
	parts map[*ast.Node]typing.Ticket
}

// computedKey is a resolved key, and the same with references to computed columns in it.
type computedKey struct{ resolved, computed *ast.Node }

// permission says whether a value, whose bound form is given too, may be computed before the join.
type permission func(block.Value, typing.Expression) bool

func (s *Summary) askExpressionKeys() {
	for _, written := range s.writtenKeys() {
		key := expressionKey{s.Scope.Resolve(written), map[*ast.Node]typing.Ticket{}}
		key.node.Walk(func(n *ast.Node) bool {
			isPart := n.Class() != "" && s.SoleRelation(n) != nil
			if _, plain := s.PlainField(n); isPart && !plain && n.Class() != ast.ClassLambda {
				key.parts[n] = s.request.AddScalar(n.As(""))
			}
			return !isPart && n.Class() != ast.ClassLambda
		})
		if len(key.parts) > 0 {
			s.expressionKeys = append(s.expressionKeys, key)
		}
	}
}

// computeColumns makes the upper part read computed columns in the place of the permitted expressions.
func (s *Summary) computeColumns(permitted permission) {
	s.computeKeys(permitted)
	for _, c := range s.calls {
		if c.takesDistinctValuesAsTheyAre() {
			s.computeDistinctArgument(c, permitted)
		}
	}
}

// computeDistinctArgument also folds a FILTER on the same relation into the column, as NULL.
func (s *Summary) computeDistinctArgument(c *call, permitted permission) {
	resolved, bound, changed := c.operand.Node, c.bound.Arguments[0], c.written
	if c.bound.Filter != nil && c.properties.IgnoresNulls && s.SoleRelation(c.resolved) != nil && !typing.CanFail(bound) {
		resolved, bound = c.filtered(resolved, bound)
		changed = changed.WithFilter(nil)
	} else if c.operand.IsField {
		return
	}
	if e := s.computedEntry(resolved, c.request.Expression(bound), permitted); e != nil {
		changed = changed.WithArguments(s.Scope.Reference(e))
		s.upper = s.upper.Replace(map[*ast.Node]*ast.Node{c.written: changed})
		c.written = changed
	}
}

// takesDistinctValuesAsTheyAre reports whether the call has DISTINCT and one argument that is not converted.
func (c *call) takesDistinctValuesAsTheyAre() bool {
	if !c.bound.Distinct || c.operand.Node == nil || !c.isAsWritten() {
		return false
	}
	_, conversions := c.request.Unconverted(c.operand, c.bound.Arguments[0])
	return len(conversions) == 0
}

// computedEntry returns the computed column for a resolved expression, or nil if it cannot be one.
func (s *Summary) computedEntry(resolved *ast.Node, e typing.Expression, permitted permission) *block.Entry {
	v := block.Value{Relation: s.SoleRelation(resolved), Node: resolved, Type: e.Expr.Type, Fallible: typing.CanFail(e.Expr)}
	if v.Relation == nil || typing.IsVolatile(e.Expr) || !s.Groupable(v.Type) || !block.HasPlainName(v.Type) || !permitted(v, e) {
		return nil
	}
	return s.AddComputed(v)
}

// computeKeys replaces each key wherever it occurs outside aggregates, since DuckDB matches those
// places with the key by their text. If it cannot be sure to have found them all, it changes nothing.
func (s *Summary) computeKeys(permitted permission) {
	var keys []computedKey
	for _, key := range s.expressionKeys {
		if computed := s.withComputedParts(key, permitted); computed != nil {
			keys = append(keys, computedKey{key.node, computed})
		}
	}
	if keys == nil {
		return
	}
	places := s.placesOf(keys, slices.Concat(s.upper.SelectList(), s.upper.GroupKeys()))
	for place, column := range s.placesOf(keys, block.LaterClauses(s.upper)) {
		if place.Contains(s.IsAlias) {
			return // a later clause may mean the alias or the column
		}
		places[place] = column
	}
	written := s.upper
	s.upper = written.Replace(places)
	if s.aggregates() && !s.readsOnlyKeys() {
		s.upper = written
	}
}

// withComputedParts returns a key as the upper part is to read it, or nil if no part can be computed. One
// that can fail must be the whole key, since a CASE around it may keep it from some rows.
func (s *Summary) withComputedParts(key expressionKey, permitted permission) *ast.Node {
	changed := false
	computed := key.node.Rewrite(func(n *ast.Node) *ast.Node {
		if ticket, isPart := key.parts[n]; isPart && (n == key.node || !typing.CanFail(s.request.Scalar(ticket).Expr)) {
			if e := s.computedEntry(n.As(""), s.request.Scalar(ticket), permitted); e != nil {
				changed = true
				return s.Scope.Reference(e).As(n.Alias())
			}
		}
		if f, members, isField := s.FieldAt(n); isField {
			return ast.Column(append(s.Scope.ReferenceTo(f).Path(), members...)...).As(n.Alias())
		}
		return nil
	})
	if !changed {
		return nil
	}
	return computed
}

// placesOf maps the occurrences of keys in some clauses to their computed forms.
func (s *Summary) placesOf(keys []computedKey, clauses []*ast.Node) map[*ast.Node]*ast.Node {
	places := map[*ast.Node]*ast.Node{}
	ast.List(clauses...).Walk(func(n *ast.Node) bool {
		at := slices.IndexFunc(keys, func(key computedKey) bool {
			return n.Class() == key.resolved.Class() && key.resolved.Equal(s.Scope.Resolve(n))
		})
		if at >= 0 {
			places[n] = keys[at].computed.Clone().As(n.Alias())
		}
		return at < 0 && !IsCall(n) && !n.IsQuery() && n.Class() != ast.ClassLambda
	})
	return places
}

// readsOnlyKeys reports whether each column that is read outside the aggregates is read by a key.
func (s *Summary) readsOnlyKeys() bool {
	list := seq.Map(s.upper.SelectList(), withoutAggregates)
	read := slices.Concat(s.Reads(list...), s.readsOutsideAggregates(block.LaterClauses(s.upper)...))
	return containsAll(s.Reads(s.writtenKeys()...), read)
}

func withoutAggregates(item *ast.Node) *ast.Node {
	return item.Rewrite(func(n *ast.Node) *ast.Node {
		if IsCall(n) {
			return ast.Null()
		}
		return nil
	})
}
