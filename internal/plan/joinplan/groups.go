package joinplan

import (
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/aggregation"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/prefilter"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// addPrefilter lets the operator drop the groups that the query does not want. That is worth a round only
// if the keys are of several relations: otherwise there are no more groups than rows were fed.
func (j *join) addPrefilter() {
	ofOneRelation := seq.All(j.outputs, func(f block.Field) bool { return f.Relation == j.outputs[0].Relation })
	if j.result.Form != wcojop.Groups || j.result.FinishedByDuckDB || ofOneRelation || len(j.outputs) != len(j.result.Consumer.Entries) {
		return
	}
	groups := prefilter.Groups{Block: j.Block, Consumer: j.result.Consumer, Names: j.names, Feeds: len(j.feeds)}
	for _, e := range groups.Consumer.Entries {
		groups.Columns = append(groups.Columns, prefilter.Column{Name: j.ColumnName(e), Type: e.Field.Column().Type, Example: e.Field.Value().Node})
	}
	for i, a := range j.result.Aggregates {
		c := prefilter.Column{Name: aggregation.ColumnName(i), Type: a.Result.Type, Example: a.Value.Node}
		c.MayOverflow = a.Function != nil && a.Function.Name == "sum" && a.Value.Type.Boxed()
		groups.Columns = append(groups.Columns, c)
	}
	j.query.Prefilter, j.lookups = prefilter.Plan(groups)
}
