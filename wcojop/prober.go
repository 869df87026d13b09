package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

// Prepared is a join whose tries are built once and then probed with values for some variables, as
// the frontier of a recursion probes a cyclic join of inputs that do not change. Goroutines share it.
type Prepared struct {
	join       *join
	dictionary *keys.Dictionary
}

// Prepare builds a query of the form Rows for probing by the given variables, of which there is at
// least one. It leaves the inputs as they are, and they must stay so.
func (q *Query) Prepare(run *work.Run, inputs []*column.Table, dictionary *keys.Dictionary, given []int) (*Prepared, error) {
	p := &Prepared{join: &join{query: q, run: run, inputs: inputs, given: given}, dictionary: dictionary}
	if err := fault.Catch(func() { p.join.prepare(dictionary, false) }); err != nil {
		return nil, err
	}
	return p, nil
}

// Prober probes a Prepared join for one goroutine. Its methods raise their errors.
type Prober struct {
	join      *join
	walker    *walker
	expansion expansion
	decoder   *decoder

	given   []givenVariable
	words   []int64
	scratch keys.Scratch
	// row is the row in hand, which is busy once the walker has started on it.
	row, rows int
	busy      bool
}

type givenVariable struct {
	domain  *domain
	encoder *keys.Encoder
	frame   *frame
	ids     []int32
}

// NewProber returns a prober with no rows to probe.
func (p *Prepared) NewProber() *Prober {
	j := p.join
	x := &Prober{join: j, walker: j.newWalker(), expansion: j.newExpansion(), decoder: j.newDecoder(j.outputs), words: batchOf[int64](j.run.Arena)}
	for _, v := range j.given {
		d := j.variables[v].domain
		f := &x.walker.frames[slices.IndexFunc(j.plan.steps, func(s *step) bool { return s.variable == v })]
		f.pinned = true
		x.given = append(x.given, givenVariable{d, keys.NewEncoder(d.valueType, p.dictionary), f, batchOf[int32](j.run.Arena)})
	}
	return x
}

// Probe starts on a batch with a column for each given variable, once Next has finished the last.
// NULL matches nothing.
func (x *Prober) Probe(values column.Batch) {
	for i, g := range x.given {
		g.domain.find(g.encoder.Probe(values.Columns[i].Slice(0, values.Rows), x.words), g.ids[:values.Rows], &x.scratch)
	}
	x.row, x.rows = 0, values.Rows
}

// Next returns the outputs of some matches and, ascending, the probing row of each; or nil at the end.
func (x *Prober) Next() (outputs *column.Batch, rows []int32) {
	for w := x.walker; ; x.expansion.pending = &w.out {
		for t := x.expansion.next(); t != nil; t = x.expansion.next() {
			if x.join.run.Check(); t.n > 0 {
				return x.decoder.decode(t.lanes, t.n), t.lanes[len(t.lanes)-1][:t.n]
			}
		}
		for w.out.reset(); x.row < x.rows && !w.out.full(); {
			x.join.run.Check()
			w.fuel, w.tag = fullTank, int32(x.row)
			if x.busy = (x.busy || x.pin()) && !w.list(&w.frames[0], 1); !x.busy {
				x.row++
			}
		}
		if w.out.n == 0 {
			return nil, nil
		}
	}
}

// pin confines the given variables to the row in hand, and reports whether they may have a match.
func (x *Prober) pin() bool {
	for _, g := range x.given {
		id := g.ids[x.row]
		if id == keys.Absent {
			return false
		}
		g.frame.low, g.frame.high = id, id+1
	}
	return true
}
