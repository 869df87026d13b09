package walk

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

// A walker lists the variables that the result needs, as tuples.

// list writes a tuple for each binding of a frame and those after it, whose earlier frames weigh so
// much. It reports false if the walker paused.
func (w *Walker) list(f *frame, above int64) (done bool) {
	f.start()
	if f.then == nil && len(f.below) == 0 {
		return w.listLast(f, above)
	}
	for ; f.at < len(f.candidates.ids); f.advance() {
		if !f.isBound && (w.out.Full() || f.number == 0 && w.out.N >= w.stopAt) {
			return false
		}
		done = w.weighBinding(f)
		product := weight.Times(above, f.product)
		switch {
		case !done || product == 0:
		case f.then == nil:
			w.write(nil, 1, product)
		default:
			done = w.list(f.then, product)
		}
		if !done {
			return false
		}
	}
	f.open = false
	return true
}

// listLast writes the candidates of the last variable in bulk.
func (w *Walker) listLast(f *frame, above int64) (done bool) {
	if n := min(len(f.candidates.ids)-f.at, column.BatchRows-w.out.N); n > 0 {
		w.write(f, n, above)
		f.at += n
	}
	f.open = f.at < len(f.candidates.ids)
	return !f.open
}

// write adds n tuples: the present bindings, with each of the next candidates of bulk if it is given.
func (w *Walker) write(bulk *frame, n int, above int64) {
	out, at, tracked := w.out, w.out.N, 0
	for i := range w.lanes {
		l, to := &w.lanes[i], out.Lanes[i][at:]
		switch f := &w.frames[l.loop.number]; {
		case f != bulk && l.path == nil:
			tuple.Repeat(to, f.id, n)
		case f != bulk:
			tuple.Repeat(to, w.cursors[l.path.number].position(f.id), n)
		case l.path == nil:
			copy(to, f.candidates.ids[f.at:][:n])
		case l.relation.Role == query.Inner:
			copy(to, f.candidates.positions[tracked][f.at:][:n])
			tracked++
		default:
			f.reserve(&f.scratch, len(f.candidates.ids))
			w.sets[l.alone.number].current().find(f.candidates.ids[f.at:][:n], to, f.indexes)
		}
	}
	if bulk != nil && len(bulk.candidates.weights) > 0 {
		to := out.WritableWeights()[at:]
		for k, own := range bulk.candidates.weights[bulk.at:][:n] {
			to[k] = weight.Times(own, above)
		}
	} else if above != 1 || out.Weighted {
		tuple.Fill(out.WritableWeights()[at:][:n], above)
	}
	out.N += n
	w.budget -= n
}
