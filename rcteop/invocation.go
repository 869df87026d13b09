package rcteop

import (
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/logical/optimizer"
)

// invocation owns all that lasts from the first epoch of a run to its last.
type invocation struct {
	plan      *algebra.Plan
	maxEpochs int64
	run       *work.Run
	choices   Choices
	// inlineRows is the size of a source below which a pipeline is never shared out.
	inlineRows int
	dictionary *keys.Dictionary
	workers    []*worker
	relations  map[algebra.Source]*relation
	fixpoints  map[*algebra.Recursion]*fixpoint
	indexes    map[indexName]*groupedIndex
	tables     map[algebra.Source]*column.Table
	outlet     *outlet
	epochs     epochLog

	// parent is nil unless the invocation is that of a hand, which takes its invariants from there.
	parent     *invocation
	invariants map[algebra.Node]step
	// seeds, unless nil, are the stored rows of the root's anchor.
	seeds *relation
}

func newInvocation(p *Plan, run *work.Run, inputs operator.Inputs) *invocation {
	inv := &invocation{
		plan: p.Algebra, maxEpochs: p.MaxEpochs, run: run, dictionary: inputs.Dictionary,
		workers:    make([]*worker, run.Threads),
		relations:  map[algebra.Source]*relation{algebra.OneRow{}: {stored: &column.Batch{Rows: 1}}},
		fixpoints:  map[*algebra.Recursion]*fixpoint{},
		indexes:    map[indexName]*groupedIndex{},
		tables:     map[algebra.Source]*column.Table{},
		epochs:     epochLog{started: time.Now()},
		invariants: map[algebra.Node]step{},
	}
	inv.plan = optimizer.Refit(inv.plan, newStatistics(run, inv.plan, inputs))
	if choices := forced.Load(); choices != nil {
		inv.choices = *choices
	}
	// DuckDB takes one vector in order, and small queries come to rely on that.
	if inv.inlineRows = fewRows; inv.plan.DependsOnOrder() {
		inv.inlineRows = column.BatchRows
	}
	for i, input := range inv.plan.Inputs {
		table := inputs.Tables[i]
		inv.tables[input], inv.relations[input] = table, &relation{stored: spread(table, input.Fed), free: table.Free}
	}
	return inv
}

// spread puts the fed columns at their positions.
func spread(table *column.Table, positions algebra.Set) *column.Batch {
	rows := &column.Batch{Rows: table.Rows}
	for i, position := range positions {
		rows.Columns = append(append(rows.Columns, make([]column.Vector, position-len(rows.Columns))...), table.Columns[i])
	}
	return rows
}
