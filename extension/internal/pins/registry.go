// Package pins is the SQL functions by which users create, read, list and drop pins.
//
//	registry.go   the pins of a database by name, and the snapshot of them that a statement sees
//	functions.go  the definitions of the functions
//	load.go       the aggregate behind quiver_pin
//	scan.go       the table functions
package pins

import (
	"maps"
	"slices"
	"sync"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
)

// Entry is a pin with what the host needs to return its rows.
type Entry struct {
	*pin.Pin
	// Types are the host's own, and scope owns them and the values of opaque types.
	Types []cabi.Type
	scope cabi.Scope
	// holds counts the entry's name and the snapshots that have it.
	holds int
}

func (e *Entry) free() {
	e.Free()
	e.scope.Close()
}

// Statement identifies a statement of a database. Outside any, its Number is negative.
type Statement struct{ Connection, Number int64 }

// Registry has the pins of one database. It is safe for concurrent use.
type Registry struct {
	// mutex also guards the entries' holds, and all snapshots.
	mutex     sync.Mutex
	named     map[string]*Entry
	snapshots map[Statement]*Snapshot
}

// NewRegistry returns a registry without pins.
func NewRegistry() *Registry {
	return &Registry{named: map[string]*Entry{}, snapshots: map[Statement]*Snapshot{}}
}

// replace gives a name to an entry, or to none. It reports whether another had it.
func (r *Registry) replace(name string, e *Entry) (replaced bool) {
	r.mutex.Lock()
	old := r.named[name]
	delete(r.named, name)
	if e != nil {
		r.named[name], e.holds = e, 1
	}
	r.mutex.Unlock()
	if old != nil {
		r.release(old)
	}
	return old != nil
}

// release gives up a hold, and frees the entry after the last.
func (r *Registry) release(e *Entry) {
	r.mutex.Lock()
	e.holds--
	if e.holds > 0 {
		r.mutex.Unlock()
		return
	}
	others := slices.Collect(maps.Values(r.named))
	r.mutex.Unlock()
	for _, other := range others {
		other.Forget(e.Pin)
	}
	e.free()
}

// Close drops all pins.
func (r *Registry) Close() {
	r.mutex.Lock()
	named := r.named
	r.named = map[string]*Entry{}
	r.mutex.Unlock()
	for _, e := range named {
		r.release(e)
	}
}

// Snapshot keeps each pin that a statement has read as it was then, whatever becomes of its name.
type Snapshot struct {
	registry  *Registry
	statement Statement
	entries   map[string]*Entry
	holds     int
}

// Snapshot returns that of a statement, with one more hold on it.
func (r *Registry) Snapshot(statement Statement) *Snapshot {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	s := r.snapshots[statement]
	if s == nil {
		s = &Snapshot{registry: r, statement: statement, entries: map[string]*Entry{}}
	}
	if statement.Number >= 0 {
		r.snapshots[statement] = s
	}
	s.holds++
	return s
}

// Hold returns the snapshot with one more hold on it.
func (s *Snapshot) Hold() *Snapshot {
	s.registry.mutex.Lock()
	defer s.registry.mutex.Unlock()
	s.holds++
	return s
}

// Release gives up a hold. The last lets go of the pins.
func (s *Snapshot) Release() {
	r := s.registry
	r.mutex.Lock()
	s.holds--
	last := s.holds == 0
	if last {
		delete(r.snapshots, s.statement)
	}
	r.mutex.Unlock()
	if !last {
		return
	}
	for _, e := range s.entries {
		r.release(e)
	}
}

// Find returns the pin of a name, or nil. It lasts for as long as the snapshot is held.
func (s *Snapshot) Find(name string) *Entry {
	s.registry.mutex.Lock()
	defer s.registry.mutex.Unlock()
	if current := s.registry.named[name]; s.entries[name] == nil && current != nil {
		s.entries[name] = current
		current.holds++
	}
	return s.entries[name]
}

// Found returns the pins that Find has returned.
func (s *Snapshot) Found() []*Entry {
	s.registry.mutex.Lock()
	defer s.registry.mutex.Unlock()
	return slices.Collect(maps.Values(s.entries))
}

// Empty reports whether Find would return nil for every name.
func (s *Snapshot) Empty() bool {
	s.registry.mutex.Lock()
	defer s.registry.mutex.Unlock()
	return len(s.entries)+len(s.registry.named) == 0
}

func raiseMissing(name string) {
	fault.Raise(fault.Catalog, "there is no pin named '%s'; quiver_pins() lists them, and quiver_pin creates one", name)
}
