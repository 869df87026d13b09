package rcteop

import "github.com/quiver-duckdb/quiver/internal/logical/algebra"

const (
	// Screening pays when there are more than this many rows for each that changes the sink.
	worthScreening    = 3
	candidatesPurpose = "the candidates"
)

// screen serves a sink whose rows mostly change nothing. The sink then stands still during a wave, so
// that all workers can test their rows against it at once, and only the survivors are added afterwards.
type screen struct {
	screening bool
	// offered and accepted count rows, with less weight for those of earlier waves.
	offered, accepted int
	// pens has an element for each worker, which is nil until that first screens.
	pens []*pen
}

// pen holds the survivors of one worker.
type pen struct {
	w         *worker
	kept      carrier
	survivors collector
	hold      stage
	// onward is the worker's way into the sink.
	onward  stage
	dropped int
}

func (inv *invocation) newScreen() screen { return screen{pens: make([]*pen, inv.run.Threads)} }

func (s *screen) newPen(w *worker, columns algebra.Set, onward stage) *pen {
	p := &pen{w: w, kept: w.newCarrier(columns), onward: onward}
	p.survivors = collector{columns: columns, into: w.newStore(columns, candidatesPurpose)}
	p.hold, s.pens[w.number] = p.survivors.open(w), p
	return p
}

// keep holds the given rows of the frame, and drops the others.
func (p *pen) keep(rows []int32) {
	if p.dropped += p.w.frame.Rows - len(rows); p.kept.narrow(rows) {
		p.hold.push()
	}
}

// count takes note of rows that reached the sink, and of those among them that changed it.
func (s *screen) count(offered, accepted int) {
	s.offered, s.accepted = s.offered+offered, s.accepted+accepted
}

// raise decides whether a wave is screened. A long one is not suitable, since its survivors could be countless.
func (s *screen) raise(choice Choice, suitable bool) {
	s.screening = choice.decide(suitable && s.offered > worthScreening*s.accepted)
	s.offered, s.accepted = s.offered/4, s.accepted/4
}

// lower ends a wave, and passes the survivors on.
func (s *screen) lower() {
	s.screening = false
	for _, p := range s.pens {
		if p == nil {
			continue
		}
		held := p.survivors.into
		p.w.replay(&held.Batch, p.survivors.columns, 0, held.Rows, p.onward)
		held.reset()
		p.w.counters[screenedRows] += int64(p.dropped)
		s.offered, p.dropped = s.offered+p.dropped, 0
	}
}
