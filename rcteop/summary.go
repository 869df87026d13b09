package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
	"github.com/quiver-duckdb/quiver/rcteop/internal/sink"
)

// summary returns the relation of the plan's summary. Unless the root runs as several subrecursions, what
// the summary makes of each epoch is passed on at once, so that a LIMIT outside can end the recursion.
func (c *compiler) summary() *pipeline.Relation {
	plan := c.exec.Plan
	query := plan.Summary.Query
	if plan.Schedule.DepthFirst || plan.Schedule.Pivot != algebra.None || !pipelined(query.Node) {
		return c.relationOf(plan.Summary)
	}
	rows := sink.NewStore(c.exec, query.Columns, "the result")
	into := c.exec.Connect(c.streams(query.Node, algebra.SetOf(query.Columns...)), &sink.Collector{Columns: query.Columns, Into: rows})
	return &pipeline.Relation{Produce: func(out pipeline.Receiver) {
		for _, p := range into {
			c.send(p.Source, relay{p, rows, out})
		}
	}}
}

func pipelined(n algebra.Node) bool {
	switch n.(type) {
	case *algebra.Aggregate, *algebra.Sort, *algebra.Window, *algebra.Limit:
		return false
	}
	return true
}

// send is Relation.Send that also streams a recursion other than the root.
func (c *compiler) send(source *pipeline.Relation, to pipeline.Receiver) {
	for r, f := range c.fixpoints {
		if r != c.exec.Plan.Root && c.relations[r] == source && source.Readers == 1 {
			f.stream(to)
			return
		}
	}
	source.Send(to)
}

// relay runs a pipeline on the rows that it gets, and passes on what comes of them.
type relay struct {
	through *pipeline.Pipeline
	rows    *sink.Store
	out     pipeline.Receiver
}

// Emit implements pipeline.Receiver.
func (r relay) Emit(rows *column.Batch) {
	r.out.Release(&r.rows.Batch)
	r.rows.Reset()
	r.through.Emit(rows)
	r.out.Emit(&r.rows.Batch)
}

// Release implements pipeline.Receiver.
func (relay) Release(*column.Batch) {}
