package cabi

import (
	"runtime/cgo"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// liveHandles counts the host's handles that Go owns and Go's values that the host holds.
var liveHandles atomic.Int64

// LiveHandles returns the number of handles that have crossed the boundary, in either direction,
// and are not yet released.
func LiveHandles() int64 { return liveHandles.Load() }

// Scope owns host handles and destroys them together. The zero value is ready, and is safe for
// concurrent use.
type Scope struct {
	mutex sync.Mutex
	owned []owned
}

type owned struct {
	handle  uintptr
	destroy *function
}

func (s *Scope) own(handle uintptr, destroy *function) uintptr {
	liveHandles.Add(1)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.owned = append(s.owned, owned{handle, destroy})
	return handle
}

// Close destroys the handles, the newest first. It may be called again.
func (s *Scope) Close() {
	s.mutex.Lock()
	handles := s.owned
	s.owned = nil
	s.mutex.Unlock()
	for _, o := range slices.Backward(handles) {
		o.destroy.destroy(o.handle)
		liveHandles.Add(-1)
	}
}

// Releaser is a Go value that wants to know when the host lets go of it.
type Releaser interface {
	Release()
}

// lend returns the number by which the host holds a Go value until it is given back.
func lend[T any](value T) uintptr {
	liveHandles.Add(1)
	return uintptr(cgo.NewHandle(value))
}

func lent[T any](handle uintptr) T { return cgo.Handle(handle).Value().(T) }

func giveBack(handle uintptr) {
	value := cgo.Handle(handle).Value()
	cgo.Handle(handle).Delete()
	liveHandles.Add(-1)
	if releaser, ok := value.(Releaser); ok {
		releaser.Release()
	}
}

// attach hands a Go value to one of the host's setters of attached data.
func attach[T any](set *function, target uintptr, value T) {
	data := struct{ handle, destroy, equals uintptr }{handle: lend(value), destroy: releaseCallback()}
	set.do(target, uintptr(unsafe.Pointer(&data)))
}
