package output

import (
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// localGroups finds groups while tuples come in runs of one id of the leading variable, with no table
// to clear between the runs: it remembers the latest group of each key, and whether that is recent.
type localGroups struct {
	leading *relation.Reader
	id      int32
	// Groups are counted from 1 through all resets: those up to gone were handed out, those up to
	// stale belong to earlier ids, and made is the last.
	gone, stale, made int64
	latest            []int64
}

// assign sets the slots of tuples whose other outputs have these numbers, which are below size. It
// returns, in out, the tuples that made a new group.
func (l *localGroups) assign(arena *mem.Arena, lanes [][]int32, numbers []int32, size int, slots, out []int32) []int32 {
	l.latest = mem.Resize(arena, l.latest, max(size, len(l.latest)), groupsPurpose)
	latest, ids := l.latest, l.leading.ReadIDs(lanes, len(numbers))
	id, stale, made, before := l.id, l.stale, l.made, l.made
	for i, number := range numbers {
		if ids[i] != id {
			id, stale = ids[i], made
		}
		out[made-before] = int32(i)
		group := latest[number]
		isNew := (group - stale - 1) >> 63 // all ones or none: a branch here is a coin toss
		made -= isNew
		group ^= (group ^ made) & isNew
		latest[number], slots[i] = group, int32(group-l.gone-1)
	}
	l.id, l.stale, l.made = id, stale, made
	return out[:made-before]
}

// forget is called when all groups were handed out.
func (l *localGroups) forget() { l.gone, l.stale = l.made, l.made }
