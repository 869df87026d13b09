package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// relation is stored rows, which are brought up to date when they are read.
type relation struct {
	stored *column.Batch
	// refill is nil if the rows never change. Otherwise it runs whenever one of the clocks has moved.
	refill func() *column.Batch
	clocks []*int64
	stamp  int64
	// stream, unless nil, passes the rows on as they are found, for the only reader to call instead of rows.
	stream func(audience)
	// feeds, unless nil, are the streams that refill stores, and fed the columns that it takes of them.
	feeds []stream
	fed   []int
	// ordered says that the order of the rows matters.
	ordered bool
	// free, unless nil, returns the memory of the rows once all their readers have let go.
	free    func()
	readers int
}

// letGo says that one reader will not read the rows again.
func (r *relation) letGo() {
	if r.readers--; r.readers == 0 && r.free != nil {
		r.free()
	}
}

func (r *relation) rows() *column.Batch {
	if r.refill == nil {
		return r.stored
	}
	now := int64(1)
	for _, clock := range r.clocks {
		now += *clock
	}
	if now != r.stamp {
		r.stored, r.stamp = r.refill(), now
	}
	return r.stored
}

// derive returns a relation that changes when the rows of n may.
func (inv *invocation) derive(n algebra.Node, refill func() *column.Batch) *relation {
	r := &relation{refill: refill}
	for _, source := range algebra.Changing(n) {
		r.clocks = append(r.clocks, inv.relations[source].clocks...)
	}
	return r
}

// relationOf returns the rows of a source for one more reader.
func (inv *invocation) relationOf(source algebra.Source) *relation {
	if inv.relations[source] == nil {
		switch source := source.(type) {
		case *algebra.Shared:
			inv.relations[source] = inv.materialize(source.Query.Node, source.Query.Columns)
		case *algebra.Recursion:
			f := inv.fixpointOf(source)
			inv.relations[source] = inv.derive(&algebra.Scan{Source: source}, f.complete)
			if source == inv.plan.Root {
				inv.relations[source].stream = f.stream
			}
		}
	}
	inv.relations[source].readers++
	return inv.relations[source]
}
