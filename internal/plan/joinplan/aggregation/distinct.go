package aggregation

import (
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
)

// distinctCount returns a call as count(DISTINCT column) within the operator's groups. That pays where
// the pairs of a group and a value come from several relations, and so can outnumber the inputs' rows.
// The DISTINCT columns of different relations are better served by a pass for each.
func (s *Summary) distinctCount(c *call, p placement, keys []*block.Entry) (Aggregate, bool) {
	argument := s.countedColumn(c)
	if argument == nil || len(keys) == 0 || !p.groupsPairs {
		return Aggregate{}, false
	}
	isOfSameRelation := func(other *call) bool {
		e := s.countedColumn(other)
		return !other.bound.Distinct || e != nil && e.Field.Relation == argument.Field.Relation
	}
	aggregate, ok := bindAggregate(s.Block, "count", Argument{Value: argument.Field.Value(), Distinct: true}, typing.BigInt)
	return aggregate, ok && seq.All(s.calls, isOfSameRelation)
}

// countedColumn returns the column of count(DISTINCT column), or nil for any other call.
func (s *Summary) countedColumn(c *call) *block.Entry {
	if c.properties.Name != "count" || c.bound.Filter != nil || !c.takesDistinctValuesAsTheyAre() {
		return nil
	}
	e := s.Scope.Plain(c.written.Arguments()[0])
	if e == nil || !s.Groupable(e.Field.Column().Type) {
		return nil
	}
	return e
}
