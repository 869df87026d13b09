package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/index/spans"
)

// These are the mean lengths from which spans are expanded whole and not row by row, and from which
// that also pays for a call of copy.
const (
	longSpan   = 2
	copiedSpan = 8
)

// pairs puts the left rows of a batch beside their matches, a batch of pairs at a time.
type pairs struct {
	w     *worker
	join  *joiner
	left  carrier
	right []column.Buffer

	from, to []int32
	// The present pairs are the spans of the left rows from first up to end. If the last was cut
	// short, its rest ends at cut; otherwise cut is 0.
	first, end, count int
	cut               int32
	// lefts and rights have the rows of each pair, once listed is set.
	lefts, rights []int32
	listed        bool
}

func newPairs(w *worker, join *joiner, left []int) pairs {
	return pairs{w: w, join: join, left: w.newCarrier(left), right: w.newBuffers(len(join.columns)), lefts: w.newRows(), rights: w.newRows()}
}

// start takes the left rows in the frame, and their spans, which it changes.
func (p *pairs) start(from, to []int32) {
	p.left.save()
	p.from, p.to, p.end, p.cut = from, to, 0, 0
}

// advance puts the next pairs in the frame, and reports whether there are any.
func (p *pairs) advance() bool {
	from, to := p.from, p.to[:len(p.from)]
	if p.cut != 0 {
		p.end--
		from[p.end], to[p.end], p.cut = to[p.end], p.cut, 0
	}
	end, count := p.end, 0
	for ; end < len(from) && count < column.BatchRows; end++ {
		count += int(to[end] - from[end])
	}
	if excess := count - column.BatchRows; excess > 0 {
		p.cut, count = to[end-1], column.BatchRows
		to[end-1] -= int32(excess)
	}
	p.first, p.end, p.count, p.listed = p.end, end, count, false
	if count == 0 {
		return false
	}
	p.w.handle(joinedRows, count)
	if count < longSpan*(p.end-p.first) {
		lefts, rights := p.rows()
		p.left.gather(lefts)
		p.gatherRight(rights, false)
	} else {
		p.copySpans()
	}
	return true
}

// rows returns the left and the right row of each pair.
func (p *pairs) rows() (lefts, rights []int32) {
	lefts, rights = p.lefts[:p.count], p.rights[:p.count]
	if p.listed {
		return lefts, rights
	}
	spans.List(p.lefts, p.rights, p.from[p.first:p.end], p.to[p.first:p.end], int32(p.first))
	if order := p.join.order; order != nil {
		for i, place := range rights {
			rights[i] = order[place]
		}
	}
	p.listed = true
	return lefts, rights
}

func (p *pairs) copySpans() {
	frame, from, to := &p.w.frame, p.from[p.first:p.end], p.to[p.first:p.end]
	for i, col := range p.left.columns {
		source, room := &p.left.saved[i], &p.left.buffers[i]
		if len(source.Nulls) > 0 {
			lefts, _ := p.rows()
			frame.Columns[col] = room.Gather(*source, lefts)
			continue
		}
		spans.Repeat(room.Words(p.count+spans.Slack), source.Words[p.first:p.end], from, to)
		frame.Columns[col] = column.Vector{Words: room.Words(p.count)}
	}
	for i, col := range p.join.columns {
		source, room := &p.join.rows.Columns[p.join.positions[i]], &p.right[i]
		if narrow := p.narrowColumn(i); narrow != nil {
			spans.Widen(room.Words(p.count+spans.Slack), narrow, from, to)
			frame.Columns[col] = column.Vector{Words: room.Words(p.count)}
			continue
		}
		if len(source.Nulls) > 0 || p.join.order != nil || p.count < copiedSpan*len(from) {
			_, rights := p.rows()
			frame.Columns[col] = room.Gather(*source, rights)
			continue
		}
		at, words := 0, room.Words(p.count)
		for i, start := range from {
			if end := to[i]; start < end {
				at += copy(words[at:], source.Words[start:end])
			}
		}
		frame.Columns[col] = column.Vector{Words: words}
	}
	frame.Rows = p.count
}

func (p *pairs) narrowColumn(i int) []int32 {
	if p.join.narrow == nil {
		return nil
	}
	return p.join.narrow[p.join.positions[i]]
}

// gatherRight puts right rows in the frame. If outer is set, some may be NoRow.
func (p *pairs) gatherRight(rows []int32, outer bool) {
	for i, col := range p.join.columns {
		source, room, v := &p.join.rows.Columns[p.join.positions[i]], &p.right[i], &p.w.frame.Columns[col]
		switch narrow := p.narrowColumn(i); {
		case narrow != nil && outer:
			words, nulls := room.Words(len(rows)), room.Nulls(len(rows))
			for at, row := range rows {
				words[at], nulls[at] = int64(narrow[max(row, 0)]&^(row>>31)), row == column.NoRow
			}
			*v = column.Trimmed(column.Vector{Words: words, Nulls: nulls})
		case narrow != nil:
			words := room.Words(len(rows))
			for at, row := range rows {
				words[at] = int64(narrow[row])
			}
			*v = column.Vector{Words: words}
		case outer:
			*v = column.Trimmed(room.GatherOuter(*source, rows))
		default:
			*v = room.Gather(*source, rows)
		}
	}
}

// repeatRight puts one right row beside every row of the frame.
func (p *pairs) repeatRight(row int) {
	frame := &p.w.frame
	p.w.handle(joinedRows, frame.Rows)
	p.lefts[0], p.rights[0] = 0, int32(frame.Rows)
	for i, col := range p.join.columns {
		source, room := &p.join.rows.Columns[p.join.positions[i]], &p.right[i]
		spans.Repeat(room.Words(frame.Rows+spans.Slack), source.Words[row:row+1], p.lefts, p.rights)
		if frame.Columns[col] = (column.Vector{Words: room.Words(frame.Rows)}); source.IsNull(row) {
			nulls := room.Nulls(frame.Rows)
			for at := range nulls {
				nulls[at] = true
			}
			frame.Columns[col].Nulls = nulls
		}
	}
}

// narrow keeps the chosen pairs and returns their left rows. It changes the frame only if asked to.
func (p *pairs) narrow(chosen []int32, inFrame bool) []int32 {
	lefts, rights := p.rows()
	if len(chosen) == len(lefts) {
		return lefts
	}
	for i, pair := range chosen {
		lefts[i], rights[i] = lefts[pair], rights[pair]
	}
	if lefts, rights = lefts[:len(chosen)], rights[:len(chosen)]; inFrame {
		p.left.gather(lefts)
		p.gatherRight(rights, false)
	}
	return lefts
}
