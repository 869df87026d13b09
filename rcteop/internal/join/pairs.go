package join

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/index/spans"
	"github.com/quiver-duckdb/quiver/rcteop/internal/index"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// copiedSpan is the mean length of spans that pays for a call of copy.
const copiedSpan = 8

// pairs puts the left rows of a batch beside their matches, a batch of pairs at a time.
type pairs struct {
	pipeline.Expansion
	w      *pipeline.Worker
	join   *shared
	target *index.Target
	right  []column.Buffer
	// resolved says that the members of the present spans have been replaced by the rows they list.
	resolved bool
}

func newPairs(w *pipeline.Worker, join *shared, left []int) pairs {
	return pairs{Expansion: w.NewExpansion(left), w: w, join: join, right: w.NewBuffers(len(join.payloads))}
}

// advance puts the next pairs in the frame, and reports whether there are any.
func (p *pairs) advance() bool {
	more := p.Next()
	if !more {
		return false
	}
	p.resolved = p.target.Order == nil
	p.Repeat()
	if p.Short() || p.target.Order != nil {
		_, rights := p.rows()
		p.gatherRight(rights, false)
	} else {
		p.copySpans()
	}
	return true
}

// rows returns the left and the right row of each pair.
func (p *pairs) rows() (lefts, rights []int32) {
	lefts, rights = p.Rows()
	if !p.resolved {
		order := p.target.Order
		for i, place := range rights {
			rights[i] = order[place]
		}
		p.resolved = true
	}
	return lefts, rights
}

func (p *pairs) copySpans() {
	frame, count := &p.w.Frame, p.Count()
	from, to := p.Spans()
	for i, col := range p.join.payloads {
		source, buffer := &p.target.Rows.Columns[p.join.positions[i]], &p.right[i]
		frame.Columns[col] = column.Vector{Words: buffer.Words(count)}
		switch narrow := p.narrowColumn(i); {
		case narrow != nil:
			spans.Widen(buffer.Words(count+spans.Slack), narrow, from, to)
		case len(source.Nulls) > 0 || count < copiedSpan*len(from):
			_, rights := p.rows()
			frame.Columns[col] = buffer.Gather(*source, rights)
		default:
			at, words := 0, buffer.Words(count)
			for span, start := range from {
				if end := to[span]; start < end {
					at += copy(words[at:], source.Words[start:end])
				}
			}
		}
	}
}

func (p *pairs) narrowColumn(i int) []int32 {
	if p.target.Narrow == nil {
		return nil
	}
	return p.target.Narrow[p.join.positions[i]]
}

// gatherRight puts right rows in the frame. If outer is set, some may be NoRow.
func (p *pairs) gatherRight(rows []int32, outer bool) {
	for i, col := range p.join.payloads {
		source, buffer, v := &p.target.Rows.Columns[p.join.positions[i]], &p.right[i], &p.w.Frame.Columns[col]
		switch narrow := p.narrowColumn(i); {
		case narrow != nil && outer:
			*v = column.Trimmed(gatherOrNull(buffer, narrow, rows))
		case narrow != nil:
			words := buffer.Words(len(rows))
			for at, row := range rows {
				words[at] = int64(narrow[row])
			}
			*v = column.Vector{Words: words}
		case outer && len(source.Nulls) == 0 && len(source.Words) > 0:
			*v = column.Trimmed(gatherOrNull(buffer, source.Words, rows))
		case outer:
			*v = column.Trimmed(buffer.GatherOuter(*source, rows))
		default:
			*v = buffer.Gather(*source, rows)
		}
	}
}

// gatherOrNull is Buffer.GatherOuter without a branch, for at least one value and no NULL.
func gatherOrNull[T int32 | int64](out *column.Buffer, values []T, rows []int32) column.Vector {
	words, nulls := out.Words(len(rows)), out.Nulls(len(rows))
	for at, row := range rows {
		absent := row >> 31
		words[at], nulls[at] = int64(values[row&^absent])&^int64(absent), row < 0
	}
	return column.Vector{Words: words, Nulls: nulls}
}

// repeatRight puts one right row beside every row of the frame.
func (p *pairs) repeatRight(right *column.Batch, row int) {
	frame := &p.w.Frame
	p.w.Handle(pipeline.JoinedRows, frame.Rows)
	from, to := [1]int32{}, [1]int32{int32(frame.Rows)}
	for i, col := range p.join.payloads {
		source, buffer := &right.Columns[p.join.positions[i]], &p.right[i]
		spans.Repeat(buffer.Words(frame.Rows+spans.Slack), source.Words[row:row+1], from[:], to[:])
		frame.Columns[col] = column.Vector{Words: buffer.Words(frame.Rows)}
		if source.IsNull(row) {
			nulls := buffer.Nulls(frame.Rows)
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
	lefts, rights = column.Pick(lefts, lefts, chosen), column.Pick(rights, rights, chosen)
	if inFrame {
		p.Gather(lefts)
		p.gatherRight(rights, false)
	}
	return lefts
}
