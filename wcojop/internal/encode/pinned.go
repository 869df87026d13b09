package encode

import (
	"fmt"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// keptDomain is a domain of some columns of a pin, with the ids of each.
type keptDomain struct {
	domain relation.Domain
	ids    [][]int32
}

// encodeClass returns the ids of each column of a class. If all are of one pin, that keeps them and their domain.
func (e *encoder) encodeClass(members class, values []column.Vector) [][]int32 {
	probed := e.given != nil
	encode := func(run *work.Run, domain *relation.Domain, columns []column.Vector) [][]int32 {
		ids := domain.Encode(run, e.Dictionary, columns)
		if !probed {
			domain.FreeTable()
		}
		return ids
	}
	stored := e.storedColumns(members)
	if stored == nil {
		return encode(e.run, members.domain, values)
	}

	distinct := &pin.Input{Pin: stored.Pin, Columns: slices.Compact(slices.Sorted(slices.Values(stored.Columns)))}
	key := pin.Key{Kind: pin.IDs, Columns: distinct.Columns, Variant: fmt.Sprint("ordered ", members.domain.Ordered, ", probed ", probed)}
	kept := pin.Keep(e.run, stored.Pin, key, func(own *work.Run) keptDomain {
		domain := relation.Domain{Type: members.domain.Type, Ordered: members.domain.Ordered, Decoded: true}
		ids := encode(own, &domain, distinct.View(own).Columns)
		return keptDomain{domain, ids}
	})
	kept.domain.Type = members.domain.Type // an integer of any width
	*members.domain = kept.domain
	ids := make([][]int32, len(stored.Columns))
	for i, col := range stored.Columns {
		ids[i] = kept.ids[slices.Index(distinct.Columns, col)]
		e.pinned.Add(ids[i], relation.PinnedIDs{Pin: stored.Pin, Column: col, Variant: key.String()})
	}
	return ids
}

// storedColumns returns the columns of a class as those of one pin, or nil.
func (e *encoder) storedColumns(members class) *pin.Input {
	if e.Pins == nil || !pin.Indexable(members.domain.Type) {
		return nil
	}
	first := e.Pins[members.columns[0].input]
	if first == nil {
		return nil
	}
	stored := &pin.Input{Pin: first.Pin}
	for _, c := range members.columns {
		in := e.Pins[c.input]
		if in == nil || in.Pin != stored.Pin || in.Columns[c.column] == pin.None {
			return nil
		}
		stored.Columns = append(stored.Columns, in.Columns[c.column])
	}
	return stored
}

// selectOrReuse is selectRows, but has a pin keep the rows, and its ids for them.
func (e *encoder) selectOrReuse(input int, filters []filter) *relation.Selection {
	var tested, all [][]int32
	var tests []string
	for _, f := range filters {
		tested, tests = append(tested, e.ids[inputColumn{input, f.left}], e.ids[inputColumn{input, f.right}]), append(tests, fmt.Sprint(f.test))
	}
	owner, key := e.pinned.KeyOf(pin.Auxiliary, fmt.Sprint("passing ", tests), tested...)
	if owner == nil {
		return e.selectRows(e.run, input, filters)
	}
	kept := pin.Keep(e.run, owner, key, func(own *work.Run) *relation.Selection { return e.selectRows(own, input, filters) })
	if kept == nil {
		return nil
	}
	for c, ids := range e.ids {
		if c.input == input {
			all = append(all, ids)
		}
	}
	s := relation.NewSelection(kept.Rows)
	s.Prefill(e.run, e.pinned, key, all)
	return s
}
