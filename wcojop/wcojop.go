// Package wcojop plans and runs joins worst-case optimally.
package wcojop

import (
	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/fault"
	"github.com/quiver-duckdb/quiver/internal/operator"
	"github.com/quiver-duckdb/quiver/internal/work"
)

// MaxAtoms and MaxVariables are the limits of a Query.
const (
	MaxAtoms     = 128
	MaxVariables = 256
)

// Start implements operator.Plan.
func (q *Query) Start(*work.Run, []*column.Table) (operator.Result, error) {
	return nil, fault.Unsupported("running a join")
}

// Ordered implements operator.Plan.
func (q *Query) Ordered() bool { return false }

// Explain implements operator.Plan.
func (q *Query) Explain() operator.Note { return operator.Note{Text: "join"} }
