package pipeline

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
)

// Receiver takes rows as they are found.
type Receiver interface {
	// Emit passes on rows, which must not change until they are released.
	Emit(rows *column.Batch)
	Release(rows *column.Batch)
}

// Relation is stored rows, which are brought up to date when they are read.
type Relation struct {
	Stored *column.Batch
	// Refill is nil if the rows never change. Otherwise it runs whenever one of the Clocks has moved.
	Refill func() *column.Batch
	Clocks []*int64
	// Version changes with each refill.
	Version int64
	// Produce, unless nil, passes the rows on as they are found, which can serve only a sole reader.
	Produce func(Receiver)
	// Streams, unless nil, are what Refill stores, and StreamColumns the columns that it takes of them.
	Streams       []Stream
	StreamColumns []int
	// Ordered says that the order of the rows matters.
	Ordered bool
	// Pin, unless nil, has the rows, with each column at its position.
	Pin *pin.Input
	// Free, unless nil, returns the memory of the rows once no Readers are left.
	Free    func()
	Readers int
}

// DropReader says that one reader will not read the rows again.
func (r *Relation) DropReader() {
	r.Readers--
	if r.Readers == 0 && r.Free != nil {
		r.Free()
	}
}

// Rows returns the present rows.
func (r *Relation) Rows() *column.Batch {
	if r.Refill == nil {
		return r.Stored
	}
	now := int64(1)
	for _, clock := range r.Clocks {
		now += *clock
	}
	if now != r.Version {
		r.Stored, r.Version = r.Refill(), now
	}
	return r.Stored
}

// Send passes all rows to a receiver, without storing them if it can.
func (r *Relation) Send(to Receiver) {
	if r.Produce != nil && r.Readers <= 1 {
		r.Produce(to)
	} else {
		to.Emit(r.Rows())
	}
}
