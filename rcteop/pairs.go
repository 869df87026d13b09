package rcteop

import "github.com/quiver-duckdb/quiver/internal/column"

// longSpan is the mean length from which spans are copied whole and not row by row.
const longSpan = 6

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
	// fetched keeps the compiler from dropping reads that only warm the cache.
	fetched int32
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
	p.w.run.Check()
	p.w.counters[joinedRows] += int64(count)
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
	if !p.listed {
		p.list()
	}
	return p.lefts[:p.count], p.rights[:p.count]
}

// list writes four pairs for each span whatever its length, since a branch on it would mispredict.
func (p *pairs) list() {
	at, lefts, rights := 0, p.lefts, p.rights
	to := p.to[p.first:p.end]
	for i, start := range p.from[p.first:p.end] {
		row, length := int32(p.first+i), int(to[i]-start)
		for done := 0; ; done += 4 {
			l, r := (*[4]int32)(lefts[at+done:]), (*[4]int32)(rights[at+done:])
			l[0], l[1], l[2], l[3] = row, row, row, row
			r[0], r[1], r[2], r[3] = start, start+1, start+2, start+3
			if start += 4; done+4 >= length {
				break
			}
		}
		at += length
	}
	if order := p.join.order; order != nil {
		for i, place := range rights[:at] {
			rights[i] = order[place]
		}
	}
	p.listed = true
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
		repeat(room.Words(p.count+slack), source.Words[p.first:p.end], from, to)
		frame.Columns[col] = column.Vector{Words: room.Words(p.count)}
	}
	for i, col := range p.join.columns {
		source, room := &p.join.rows.Columns[p.join.positions[i]], &p.right[i]
		if narrow := p.narrowColumn(i); narrow != nil {
			p.fetched += fetch(narrow, from, to)
			widen(room.Words(p.count+slack), narrow, from, to)
			frame.Columns[col] = column.Vector{Words: room.Words(p.count)}
			continue
		}
		if len(source.Nulls) > 0 || p.join.order != nil {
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

// repeat writes each value as often as its span is long, and up to slack words more.
func repeat(words, values []int64, from, to []int32) {
	at := 0
	for i, value := range values {
		end := at + int(to[i]-from[i])
		for ; at < end; at += slack {
			w := (*[slack]int64)(words[at:])
			w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7] = value, value, value, value, value, value, value, value
		}
		at = end
	}
}

// fetch reads a few values of each span, so that the cache misses overlap.
func fetch(values, from, to []int32) (sum int32) {
	for i, start := range from {
		start, end := max(start, 0), max(to[i], 0)
		sum += values[start] + values[(uint32(start)+uint32(end))/2] + values[end]
	}
	return sum
}

// widen writes the values of each span, and up to slack words more.
func widen(words []int64, values, from, to []int32) {
	at := 0
	for i, start := range from {
		end := at + int(to[i]-start)
		for ; at < end; at, start = at+slack, start+slack {
			w, v := (*[slack]int64)(words[at:]), (*[slack]int32)(values[start:])
			w[0], w[1], w[2], w[3] = int64(v[0]), int64(v[1]), int64(v[2]), int64(v[3])
			w[4], w[5], w[6], w[7] = int64(v[4]), int64(v[5]), int64(v[6]), int64(v[7])
		}
		at = end
	}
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
	p.w.counters[joinedRows] += int64(frame.Rows)
	p.lefts[0], p.rights[0] = 0, int32(frame.Rows)
	for i, col := range p.join.columns {
		source, room := &p.join.rows.Columns[p.join.positions[i]], &p.right[i]
		repeat(room.Words(frame.Rows+slack), source.Words[row:row+1], p.lefts, p.rights)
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
