package aggregation

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
)

// placement decides which expressions over one relation are computed before the join, in its feed. One
// that can fail needs a guard, whose further scan pays only where the join would otherwise be listed.
type placement struct {
	*graph.Graph
	// groupsPairs says that the keys and DISTINCT arguments read several relations.
	groupsPairs bool
	// ungrouped says that the SELECT has no keys.
	ungrouped bool
}

func (s *Summary) newPlacement(g *graph.Graph) placement {
	grouping := s.writtenKeys()
	for _, c := range s.calls {
		if c.bound.Distinct {
			grouping = append(grouping, c.written.Arguments()...)
		}
	}
	var grouped []*block.Relation
	for _, e := range s.Reads(grouping...) {
		seq.Add(&grouped, e.Field.Relation)
	}
	return placement{g, len(grouped) > 1, len(s.writtenKeys()) == 0}
}

// feedsKey is the permission for the computed columns that the operator groups by.
func (p placement) feedsKey(v block.Value, e typing.Expression) bool {
	guarded := p.groupsPairs && p.GuardsAreExact()
	return !p.IsDeferred(v.Relation) && (guarded || !v.Fallible) && p.isNullWithoutMatch(v.Relation, e)
}

// guardsArgument reports whether an argument that can fail is fed. A cycle has few rows as a rule, and
// the operator can factor a plain sum, min or max by itself.
func (p placement) guardsArgument(c *call) bool {
	factors := c.properties.Combine == agg.ByItself && !p.groupsPairs && len(p.Comparisons)+len(p.Residuals) == 0 &&
		seq.All(p.RelationsOf(c.resolved), (*block.Relation).IsInner)
	return p.GuardsAreExact() && !p.Cyclic() && !factors
}

// isNullWithoutMatch reports whether an expression over one relation gives the same before the join as after.
func (p placement) isNullWithoutMatch(r *block.Relation, e typing.Expression) bool {
	return r.IsInner() || e.GivesWithout(r, column.Value{Null: true}, p.Resolver.Host.Setting)
}
