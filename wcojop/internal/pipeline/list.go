package pipeline

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

// A lister is the stage of a binary step whose rows are read later. It keeps the order of the tuples.
type lister struct {
	*matcher
	lane    int
	out     *tuple.Batch
	origins []int32

	// at is the tuple in hand, and matched whether it has had a match so far.
	at      int
	matched bool
}

func (l *lister) take(in *tuple.Batch) bool {
	l.seek(in)
	l.at, l.matched = 0, false
	return false
}

func (l *lister) next() *tuple.Batch {
	in, out, first := l.in, l.out, l.at
	if in == nil {
		return nil
	}
	optional := l.Relation.Role == query.Optional
	least := int(column.BoolWord(optional)) // the place that a tuple needs even without a match
	for space := column.BatchRows; l.at < in.N && space > 0; {
		length := int(l.high[l.at] - l.low[l.at])
		l.pair(int32(l.at), min(length, space))
		if length <= space {
			l.at++
		}
		space -= max(length, least)
	}
	origins, rows := l.test()
	if optional {
		origins = l.addUnmatched(first, origins, rows)
	} else {
		copy(out.Lanes[l.lane], rows)
	}
	out.Gather(in, origins)
	applyWeights(out, out.Lanes[l.lane][:out.N], l.Relation)
	if l.at == in.N {
		l.in = nil
	}
	return out
}

// addUnmatched writes the rows of some matches to the output, with column.NoRow for each tuple from
// first on that has come to its end without any. It returns their tuples.
func (l *lister) addUnmatched(first int, origins, rows []int32) []int32 {
	all, out := l.origins[:0], l.out.Lanes[l.lane][:0]
	for at, next := first, 0; at <= l.at; at++ {
		for ; next < len(origins) && int(origins[next]) == at; next++ {
			all, out, l.matched = append(all, int32(at)), append(out, rows[next]), true
		}
		if at == l.at {
			break // it has more positions
		}
		if !l.matched {
			all, out = append(all, int32(at)), append(out, column.NoRow)
		}
		l.matched = false
	}
	return all
}
