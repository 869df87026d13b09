package relation

import (
	"fmt"

	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
)

// PinnedIDs says that a pin keeps a column of ids. It can then also keep whatever follows from such columns alone.
type PinnedIDs struct {
	Pin    *pin.Pin
	Column int
	// Variant names the domain of the ids, and the rows that they belong to.
	Variant string
}

// Pinned has the columns of ids that pins keep. One that is narrowed in a run is no longer among them.
type Pinned map[ColumnID]PinnedIDs

// Add records a column. An empty one has no identity.
func (p Pinned) Add(ids []int32, origin PinnedIDs) {
	if len(ids) > 0 {
		p[Identify(ids)] = origin
	}
}

// KeyOf returns the pin that keeps all of some columns, or nil, and a key for a thing that follows from them.
func (p Pinned) KeyOf(kind pin.Kind, variant string, columns ...[]int32) (owner *pin.Pin, key pin.Key) {
	key = pin.Key{Kind: kind, Variant: variant}
	for _, ids := range columns {
		origin, kept := p[Identify(ids)]
		if !kept || owner != nil && origin.Pin != owner {
			return nil, pin.Key{}
		}
		owner, key.Columns, key.Variant = origin.Pin, append(key.Columns, origin.Column), fmt.Sprintf("%s (%s)", key.Variant, origin.Variant)
	}
	return owner, key
}

// Derive returns what build makes from some columns of ids and from variant alone. If a pin keeps those
// columns, it keeps the result too, which must then not be changed.
func Derive[T any](run *work.Run, pinned Pinned, kind pin.Kind, variant string, columns [][]int32, build func(*work.Run) T) T {
	if owner, key := pinned.KeyOf(kind, variant, columns...); owner != nil {
		return pin.Keep(run, owner, key, build)
	}
	return build(run)
}

// Prefill has pins keep the selected rows of their columns among some, for a selection that a pin keeps under a key.
func (s *Selection) Prefill(run *work.Run, pinned Pinned, key pin.Key, columns [][]int32) {
	for _, ids := range columns {
		origin, kept := pinned[Identify(ids)]
		if !kept {
			continue
		}
		selected := Derive(run, pinned, pin.Auxiliary, key.String(), [][]int32{ids}, func(own *work.Run) []int32 {
			return work.Gather(own, ids, s.Rows, Purpose)
		})
		origin.Variant += ", rows " + key.String()
		s.gathered[Identify(ids)] = selected
		pinned.Add(selected, origin)
	}
}
