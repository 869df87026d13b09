package wcojop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/wcojop/internal/encode"
	"github.com/quiver-duckdb/quiver/wcojop/internal/output"
	"github.com/quiver-duckdb/quiver/wcojop/internal/pipeline"
)

// Prepared is a join whose indexes are built once and then probed with values for some variables, as
// the frontier of a recursion probes a cyclic join of inputs that do not change. Goroutines share it.
type Prepared struct {
	plan       *pipeline.Plan
	dictionary *keys.Dictionary
}

// Prepare builds a query of the form Rows for probing by the given variables, of which there is at
// least one. It leaves the inputs as they are, and they must stay so. A row on which one of the query's
// Conditions fails is returned: the caller may have others that reject it, and must test it again.
func (q *Query) Prepare(run *work.Run, inputs operator.Inputs, given []int) (*Prepared, error) {
	p := &Prepared{dictionary: inputs.Dictionary}
	data := encode.Inputs{Tables: inputs.Tables, Dictionary: inputs.Dictionary, Pins: inputs.Pins}
	err := fault.Catch(func() { p.plan = q.compile(run, data, given) })
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Prober probes a Prepared join for one goroutine. Its methods raise their errors.
type Prober struct {
	tuples  *pipeline.Prober
	decoder *output.Decoder
}

// NewProber returns a prober with no rows to probe.
func (p *Prepared) NewProber() *Prober {
	return &Prober{p.plan.NewProber(p.dictionary), output.NewDecoder(p.plan)}
}

// Probe starts on a batch with a column for each given variable, once Next has finished the last.
// NULL matches nothing.
func (x *Prober) Probe(values column.Batch) { x.tuples.Probe(values) }

// Next returns the outputs of some matches and, ascending, the probing row of each; or nil at the end.
func (x *Prober) Next() (outputs *column.Batch, rows []int32) {
	matches, rows := x.tuples.Next()
	if matches == nil {
		return nil, nil
	}
	return x.decoder.Decode(matches.Lanes, matches.N), rows
}
