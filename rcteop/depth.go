package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
	"github.com/quiver-duckdb/quiver/rcteop/internal/schedule"
	"github.com/quiver-duckdb/quiver/rcteop/internal/sink"
)

// rowBytes of strings or lists count as much as a row toward the size of a piece.
const rowBytes = 24

// runDivisible runs epoch by epoch while the frontier is small or its rows merge, and then depth first.
func (r *root) runDivisible(reader *pipeline.Pipeline) {
	limits, growth := r.exec.Limits, 1.0
	r.start(reader)
	for number := int64(1); r.goesOn(number); number++ {
		rows := r.frontier.Rows
		if rows > 0 && !r.reducer.Active() && limits.DepthFirst.Decide(float64(rows)*growth > float64(2*limits.PieceRows)) {
			stack := schedule.NewStack(r.frontier, rows, number, growth, limits.PieceRows)
			r.eachSubrecursion(reader, func(s *subrecursion) {
				d := newDepthFirst(s)
				stack.Work(d.emptyStore, d.recycle, d.runPiece)
			})
			return
		}
		r.advance(number, reader)
		growth = float64(r.frontier.Rows) / float64(max(rows, 1))
	}
}

// depthFirst runs pieces of frontiers through the step of a subrecursion, and is the sink of that step.
type depthFirst struct {
	*subrecursion
	spare []*sink.Store
	// found counts the rows that the present piece has led to.
	found int
}

func newDepthFirst(s *subrecursion) *depthFirst {
	d := &depthFirst{subrecursion: s}
	s.read = new(column.Batch)
	for _, p := range s.step {
		p.Sink = d
	}
	return d
}

// runPiece implements schedule.Step.
func (d *depthFirst) runPiece(piece schedule.Piece[*sink.Store], into *sink.Store) (stored int, growth float64) {
	d.checkEpoch(piece.Epoch)
	counters := d.counters()
	bytes, joined := into.BoxBytes(), counters[pipeline.JoinedRows]
	piece.Store.View(d.read, piece.From, piece.To)
	d.next.Into, d.found = into, 0
	d.clock++
	d.step.Run()
	d.log.record(piece.Epoch, d.found)
	if d.found > 0 && into.Rows == 0 { // the epoch that drops them all has been taken early
		d.checkEpoch(piece.Epoch + 1)
		d.log.record(piece.Epoch+1, 0)
	}
	counters[pipeline.DepthFirstPieces]++
	work := max(int(counters[pipeline.JoinedRows]-joined), d.found, (into.BoxBytes()-bytes)/rowBytes)
	return into.Rows, float64(work) / float64(piece.To-piece.From)
}

func (d *depthFirst) emptyStore() *sink.Store {
	if len(d.spare) == 0 {
		return sink.NewStore(d.exec, d.Candidate, frontierPurpose)
	}
	last := d.spare[len(d.spare)-1]
	d.spare = d.spare[:len(d.spare)-1]
	last.Reset()
	return last
}

func (d *depthFirst) recycle(store *sink.Store) { d.spare = append(d.spare, store) }

// Open implements pipeline.Sink. It hands each batch to the reader while that is in the cache, and stores
// only the rows that will get into the next step. In a search with a bound on its depth, most do not.
func (d *depthFirst) Open(w *pipeline.Worker) pipeline.Stage {
	rows, store := &column.Batch{Columns: make([]column.Vector, len(d.Candidate))}, d.next.Open(w)
	if conditions := d.exec.Plan.Schedule.Entry; len(conditions) > 0 {
		store = pipeline.Optional(pipeline.Filter(conditions, algebra.SetOf(d.Candidate...))).Open(w, store)
	}
	return pipeline.StageFunc(func() {
		for position, col := range d.Candidate {
			rows.Columns[position] = w.Frame.Columns[col]
		}
		rows.Rows, d.found = w.Frame.Rows, d.found+w.Frame.Rows
		d.Emit(rows)
		store.Push()
	})
}

// Fork implements pipeline.Sink, for one worker.
func (*depthFirst) Fork(pipeline.RoundLength) {}

// Join implements pipeline.Sink.
func (*depthFirst) Join() {}
