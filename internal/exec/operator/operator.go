// Package operator is what the host bridge needs to know of a join or a recursion.
package operator

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

// Plan is an immutable description of work, which any number of runs may share.
type Plan interface {
	// Keys returns the columns of an input whose values are joined or grouped by.
	Keys(input int) []int
	// Start takes over the complete inputs and prepares the result. It may take long, so the host
	// calls it in the background; it ends early when the run closes.
	Start(run *work.Run, inputs Inputs) (Result, error)
	// Ordered reports that the rows come in an order that matters, through a single Reader.
	Ordered() bool
	// Explain describes the plan for quiver_explain.
	Explain() Note
}

// Inputs are the rows that the host has fed to a run. Their boxes are lasting.
type Inputs struct {
	Tables []*column.Table
	// Dictionary is the run's. The host interns the strings of Keys as they arrive, which stores each once.
	Dictionary *keys.Dictionary
	// Pins is nil, or has the pin behind each table that was not fed. Such a table must not be changed.
	Pins []*pin.Input
}

// Result is the rows of one run. Its methods are safe for concurrent use.
type Result interface {
	// NewReader returns a reader for one of the host's threads. Each row goes to one reader, and a
	// reader that is alone gets all of them.
	NewReader() Reader
	// Progress estimates the share of the work that is done, from 0 to 1.
	Progress() float64
}

// Reader hands rows to one thread.
type Reader interface {
	// Next returns up to column.BatchRows rows, valid until the next call, or nil at the end. It
	// returns within a few milliseconds, with no rows if need be, so that the host can interrupt.
	Next() (*column.Batch, error)
}

// Note is a line of an explanation, with the lines below it.
type Note struct {
	Text  string
	Below []Note
}

// Projector is a Plan that can save work when the host reads only some of its columns.
type Projector interface {
	// Project returns a plan with the same rows and just these columns, which may be none; or nil if
	// that would save nothing.
	Project(columns []int) Plan
}
