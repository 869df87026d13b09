package rcteop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

// stage takes the batch in its worker's frame. It may change the frame, but not the vectors in it.
type stage interface{ push() }

// sink is the end of a pipeline.
type sink interface {
	open(w *worker) stage
	// fork and join enclose a wave, in which several workers push at once.
	fork(length waveLength)
	join()
}

// waveLength tells a sink whether it can count on deciding again soon.
type waveLength bool

const (
	shortWave waveLength = false
	longWave  waveLength = true
)

// pipeline moves the rows of a relation through stages into a sink.
type pipeline struct {
	stream
	inv  *invocation
	sink sink
	// heads has the first stage of each worker that has run the pipeline.
	heads []stage
	// cost is the nanoseconds that one row of the source last took, or 0, and fanOut the rows it led to.
	cost, fanOut float64
	// pause is how many chances of a wave are to be passed up, after one that gained nothing.
	pause, lastPause int
	// inOrder says that the sink must get the rows in the order of the source.
	inOrder bool
}

// pipelines share a sink.
type pipelines []*pipeline

func (inv *invocation) connect(streams []stream, into sink) pipelines {
	all := make(pipelines, len(streams))
	for i, s := range streams {
		all[i] = &pipeline{stream: s, inv: inv, sink: into, heads: make([]stage, inv.run.Threads), inOrder: s.source.ordered}
	}
	return all
}

func (all pipelines) run() {
	for _, p := range all {
		p.run()
	}
}

func (all pipelines) ordered() bool {
	return slices.ContainsFunc(all, func(p *pipeline) bool { return p.inOrder })
}

func (p *pipeline) run() {
	if p.source.stream != nil {
		p.source.stream(p)
	} else {
		p.emit(p.source.rows())
	}
}

func (*pipeline) release(*column.Batch) {}

func (p *pipeline) scan(w *worker, rows *column.Batch, from, to int) {
	if p.heads[w.number] == nil {
		p.heads[w.number] = p.open(w, p.sink.open(w))
	}
	w.replay(rows, p.columns, from, to, p.heads[w.number])
}

// stageFunc is a function as a stage.
type stageFunc func()

func (f stageFunc) push() { f() }
