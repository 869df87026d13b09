package aggregation

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// writtenKeys returns the expressions by which the SELECT groups, or that its DISTINCT compares.
func (s *Summary) writtenKeys() []*ast.Node {
	list := s.upper.SelectList()
	if s.upper.GroupsByAll() || !s.aggregates() {
		return seq.Filter(list, func(item *ast.Node) bool { return !item.Contains(IsCall) })
	}
	return seq.Map(s.upper.GroupKeys(), func(key *ast.Node) *ast.Node {
		if item := selectedItem(list, key); item != nil && s.Scope.Plain(key) == nil {
			return item
		}
		return key
	})
}

// selectedItem returns the select item that a key of GROUP BY names by position or alias, or nil.
func selectedItem(list []*ast.Node, key *ast.Node) *ast.Node {
	if position, ok := key.IntegerValue(); ok && 1 <= position && position <= len(list) {
		return list[position-1]
	}
	named := seq.Filter(list, func(item *ast.Node) bool { return item.Alias() != "" && ast.SameName(item.Alias(), key.Name()) })
	if len(key.ColumnPath()) == 1 && len(named) == 1 {
		return named[0]
	}
	return nil
}

// keyColumns returns the columns by which the SELECT groups. It fails unless the operator can group
// by each of them, and any other key is a constant in the select list.
func (s *Summary) keyColumns() (keys []*block.Entry, ok bool) {
	if s.upper.HasGroupingSets() {
		return nil, false
	}
	for _, key := range s.writtenKeys() {
		if isConstant(key) && slices.Contains(s.upper.SelectList(), key) {
			continue
		}
		e := s.Scope.Plain(key)
		if e == nil || !s.Groupable(e.Field.Column().Type) {
			return nil, false
		}
		seq.Add(&keys, e)
	}
	return keys, (s.aggregates() || len(keys) > 0) && containsAll(keys, s.impliedKeys())
}

func isConstant(n *ast.Node) bool {
	return n.Class() == ast.ClassConstant || n.Class() == ast.ClassCast && isConstant(n.Child())
}

func containsAll(entries, others []*block.Entry) bool {
	return seq.All(others, func(e *block.Entry) bool { return slices.Contains(entries, e) })
}

// impliedKeys returns the columns of HAVING outside aggregates, which GROUP BY ALL groups by too.
func (s *Summary) impliedKeys() []*block.Entry {
	if !s.upper.GroupsByAll() {
		return nil
	}
	return s.readsOutsideAggregates(s.upper.Having())
}

// readsOutsideAggregates returns the columns that later clauses read, where an alias hides a column.
func (s *Summary) readsOutsideAggregates(clauses ...*ast.Node) []*block.Entry {
	return s.Reads(ast.List(clauses...).Rewrite(func(n *ast.Node) *ast.Node {
		if IsCall(n) || s.IsAlias(n) {
			return ast.Null()
		}
		return nil
	}))
}
