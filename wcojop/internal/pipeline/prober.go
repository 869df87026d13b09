package pipeline

import (
	"math"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
	"github.com/quiver-duckdb/quiver/wcojop/internal/walk"
)

// Prober runs a plan for rows that set its given variables. It serves one goroutine.
type Prober struct {
	plan   *Plan
	walker *walk.Walker
	// walked has a lane for the probing row, after those of the plan.
	walked *tuple.Batch
	chain  *chain

	encoders []*keys.Encoder
	ids      [][]int32 // by given variable and row
	words    []int64
	scratch  keys.Scratch
	// row is the probing row in hand, which is busy once the walker has started on it.
	row, rows int
	busy      bool
}

// NewProber returns a prober with no rows to probe.
func (p *Plan) NewProber(dictionary *keys.Dictionary) *Prober {
	arena := p.Run.Arena
	x := &Prober{plan: p, walker: p.multiway.NewWalker(), words: tuple.Scratch[int64](arena)}
	x.chain, x.walked = p.newChain(true)
	for _, v := range p.Given {
		x.encoders = append(x.encoders, keys.NewEncoder(p.Variables[v].Domain.Type, dictionary))
		x.ids = append(x.ids, tuple.Scratch[int32](arena))
	}
	return x
}

// Probe starts on a batch with a column for each given variable, once Next has finished the last.
func (x *Prober) Probe(values column.Batch) {
	for i, v := range x.plan.Given {
		words := x.encoders[i].Probe(values.Columns[i].Slice(0, values.Rows), x.words)
		x.plan.Variables[v].Domain.Find(words, x.ids[i][:values.Rows], &x.scratch)
	}
	x.row, x.rows = 0, values.Rows
}

// Next returns some matches and, ascending, the probing row of each; or nil at the end.
func (x *Prober) Next() (matches *tuple.Batch, rows []int32) {
	for {
		x.plan.Run.Check()
		matches = x.chain.next()
		switch {
		case matches != nil && matches.N > 0:
			return matches, matches.Lanes[len(matches.Lanes)-1][:matches.N]
		case matches != nil:
		case x.row == x.rows:
			return nil, nil
		default:
			x.walk()
		}
	}
}

// walk fills the first batch of the chain.
func (x *Prober) walk() {
	out := x.walked
	out.Reset()
	x.chain.pending = out
	for x.row < x.rows && !out.Full() {
		x.plan.Run.Check()
		if !x.busy {
			x.busy = x.pin()
		}
		if x.busy {
			before := out.N
			x.busy = !x.walker.Walk(out, math.MaxInt)
			tuple.Repeat(out.Lanes[len(out.Lanes)-1][before:], int32(x.row), out.N-before)
		}
		if !x.busy {
			x.row++
		}
	}
}

// pin confines the given variables to the row in hand, and reports whether they may have a match.
func (x *Prober) pin() bool {
	for given, ids := range x.ids {
		if ids[x.row] == keys.Absent {
			return false
		}
		x.walker.Pin(given, ids[x.row])
	}
	return true
}
