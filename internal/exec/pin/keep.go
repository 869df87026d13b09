package pin

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// Kind is what users are told that a kept thing is.
type Kind string

// The kinds. Users are not told of the auxiliary ones, which are statistics and the parts of an index.
const (
	Auxiliary  Kind = ""
	KeyIndex   Kind = "the index on"
	RangeIndex Kind = "the range index on"
	IDs        Kind = "the ids of"
	Trie       Kind = "the trie on"
)

// Key names a thing that a pin keeps.
type Key struct {
	Kind    Kind
	Columns []int
	// Variant holds all else on which the thing depends.
	Variant string
}

func (k Key) String() string { return fmt.Sprint(k.Kind, k.Columns, k.Variant) }

// Describe returns a key's name for users, such as "the index on (src)".
func (p *Pin) Describe(key Key) string {
	names := make([]string, len(key.Columns))
	for i, col := range key.Columns {
		names[i] = p.ColumnNames[col]
	}
	return fmt.Sprintf("%s (%s)", key.Kind, strings.Join(names, ", "))
}

// kept has an arena to itself, so that a build which fails leaves nothing behind.
type kept struct {
	key   Key
	value any
	arena *mem.Arena
}

// Keep returns what the pin keeps under a key, and builds it first if need be. Build must allocate it
// from the run that it is given, and nothing may change it afterwards. Runs that want the same thing
// wait for one another.
func Keep[T any](run *work.Run, p *Pin, key Key, build func(*work.Run) T) T {
	start, detail := time.Now(), "reused from the pin "
	found := p.await(run, key)
	if found == nil {
		detail = "built and kept in the pin "
		found = p.build(run, key, func(own *work.Run) any { return build(own) })
	}
	if key.Kind != Auxiliary && run.Profile != nil {
		run.Profile.Add(work.Measurement{Kind: "index", Name: p.Describe(key), Rows: int64(p.Rows()), Time: time.Since(start), Detail: detail + p.Name})
	}
	return found.value.(T)
}

// await returns what is kept under a key. If it returns nil, the caller must build it.
func (p *Pin) await(run *work.Run, key Key) *kept {
	name := key.String()
	for {
		p.mutex.Lock()
		found, ended := p.kept[name], p.building[name]
		if found == nil && ended == nil {
			p.building[name] = make(chan struct{})
		}
		p.mutex.Unlock()
		if ended == nil {
			return found
		}
		select {
		case <-ended:
		case <-run.Closing():
			run.Check()
		}
	}
}

func (p *Pin) build(run *work.Run, key Key, build func(*work.Run) any) *kept {
	name, built := key.String(), &kept{key: key, arena: mem.NewArena(p.budget)}
	defer func() {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		if built.value == nil {
			built.arena.Close()
		} else {
			p.kept[name] = built
		}
		close(p.building[name])
		delete(p.building, name)
	}()
	run.BuildIn(built.arena, func(own *work.Run) { built.value = build(own) })
	return built
}

func (p *Pin) discard(stale func(*kept) bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	maps.DeleteFunc(p.kept, func(_ string, k *kept) bool {
		if !stale(k) {
			return false
		}
		if copied, isPin := k.value.(*Pin); isPin {
			copied.Free()
		}
		k.arena.Close()
		return true
	})
}

// Usage returns the indexes that the pin keeps, and the bytes that it holds in memory and on disk.
func (p *Pin) Usage() (indexes []Key, bytes int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	bytes, _ = p.Arena.Usage()
	for _, name := range slices.Sorted(maps.Keys(p.kept)) {
		k := p.kept[name]
		held, _ := k.arena.Usage()
		if copied, isPin := k.value.(*Pin); isPin {
			var ofCopy []Key
			ofCopy, held = copied.Usage()
			indexes = append(indexes, ofCopy...)
		}
		if k.key.Kind != Auxiliary {
			indexes = append(indexes, k.key)
		}
		bytes += held
	}
	return indexes, bytes
}
