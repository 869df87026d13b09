package wcojop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
)

// A walker lists the variables that the result needs, as tuples.

// list writes a tuple for each binding of a frame and those after it, whose earlier frames weigh so
// much. It reports false if the walker paused.
func (w *walker) list(f *frame, weight int64) bool {
	f.start()
	if f.then == nil && len(f.below) == 0 {
		return w.listLast(f, weight)
	}
	for ; f.at < len(f.candidates.ids); f.isBound, f.at = false, f.at+1 {
		if !f.isBound && (w.out.full() || f.number == 0 && w.atBoundary()) || !w.weighBinding(f) {
			return false
		}
		switch product := times(weight, f.product); {
		case product == 0:
		case f.then == nil:
			w.write(nil, 1, product)
		case !w.list(f.then, product):
			return false
		}
	}
	f.open = false
	return true
}

// listLast writes the candidates of the last variable in bulk.
func (w *walker) listLast(f *frame, weight int64) bool {
	if n := min(len(f.candidates.ids)-f.at, column.BatchRows-w.out.n); n > 0 {
		w.write(f, n, weight)
		f.at += n
	}
	f.open = f.at < len(f.candidates.ids)
	return !f.open
}

// atBoundary reports whether the walker stands between two bindings of the first variable, with
// enough written for the caller to finish its groups.
func (w *walker) atBoundary() bool {
	return w.wantBoundaries && w.sinceBoundary >= column.BatchRows && !w.frames[0].isBound
}

// write adds n tuples: the present bindings, with each of the next candidates of bulk if it is given.
func (w *walker) write(bulk *frame, n int, weight int64) {
	at, tracked := w.out.n, 0
	for i := range w.lanes {
		l, to := &w.lanes[i], w.out.lanes[i][at:]
		switch f := &w.frames[l.step.number]; {
		case f != bulk && l.path == nil:
			repeat(to, f.id, n)
		case f != bulk:
			repeat(to, w.cursors[l.path.number].position(f.id), n)
		case l.path == nil:
			copy(to, f.candidates.ids[f.at:][:n])
		case l.relation.role == Inner:
			copy(to, f.candidates.positions[tracked][f.at:][:n])
			tracked++
		default:
			f.reserve(&f.room, len(f.candidates.ids))
			w.sets[l.alone.number].current().find(f.candidates.ids[f.at:][:n], to, f.indexes)
		}
	}
	if len(w.out.lanes) > len(w.lanes) {
		repeat(w.out.lanes[len(w.lanes)][at:], w.tag, n)
	}
	if bulk != nil && len(bulk.candidates.weights) > 0 {
		to := w.out.weigh()[at:]
		for k, own := range bulk.candidates.weights[bulk.at:][:n] {
			to[k] = times(own, weight)
		}
	} else if weight != 1 || w.out.weighted {
		fill(w.out.weigh()[at:][:n], weight)
	}
	w.out.n, w.sinceBoundary, w.fuel = at+n, w.sinceBoundary+n, w.fuel-n
}
