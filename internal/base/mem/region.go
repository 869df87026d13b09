package mem

import (
	"errors"
	"os"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// PageBytes is the unit of mapping: a huge page, which one fault brings in where small ones take 512.
const PageBytes = 2 << 20

// request describes a block that is wanted.
type request struct {
	bytes int
	// zeroed says that the block will be cleared, and growing that it is likely to be extended.
	zeroed, growing bool
	purpose         string
}

// A region is consecutive pages of one mapping.
type region struct {
	bytes []byte
	// dirty is how many bytes at the start may have been written before. The rest is zero.
	dirty int
	// mapping tells mappings apart, since the system cannot resize a range that spans two.
	mapping uint64
	spilled bool
	// file is open only for a spilled region that can grow.
	file *os.File
}

var mappingCount atomic.Uint64

func mapAnonymous(bytes int) (region, error) {
	if onGoHeap {
		return region{bytes: make([]byte, bytes), mapping: mappingCount.Add(1)}, nil
	}
	start, err := unix.MmapPtr(-1, 0, nil, uintptr(bytes), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return region{}, err
	}
	r := region{bytes: unsafe.Slice((*byte)(start), bytes), mapping: mappingCount.Add(1)}
	adviseAnonymous(r.bytes)
	return r, nil
}

func mapFile(file *os.File, bytes int) (region, error) {
	start, err := unix.MmapPtr(int(file.Fd()), 0, nil, uintptr(bytes), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return region{}, err
	}
	r := region{bytes: unsafe.Slice((*byte)(start), bytes), spilled: true}
	adviseFile(r.bytes)
	return r, nil
}

func (r *region) start() unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(r.bytes)) }

// remap adds zeros to the end of the region, which may move it.
func (r *region) remap(bytes int) error {
	if onGoHeap && !r.spilled {
		return errors.ErrUnsupported
	}
	start, err := remapPages(r.start(), len(r.bytes), bytes)
	if err != nil {
		return err
	}
	r.bytes, r.mapping = unsafe.Slice((*byte)(start), bytes), mappingCount.Add(1)
	return nil
}

func (r *region) unmap() {
	if r.spilled || !onGoHeap {
		_ = unix.MunmapPtr(r.start(), uintptr(len(r.bytes))) // fails only for a range that is not whole pages
	}
}

// split cuts a region in memory short, and returns the rest.
func (r *region) split(bytes int) region {
	rest := region{bytes: r.bytes[bytes:], dirty: max(r.dirty-bytes, 0), mapping: r.mapping}
	r.bytes, r.dirty = r.bytes[:bytes:bytes], min(r.dirty, bytes)
	return rest
}

// precedes reports whether next begins where the region ends, in the same mapping.
func (r *region) precedes(next region) bool {
	return r.mapping == next.mapping && uintptr(r.start())+uintptr(len(r.bytes)) == uintptr(next.start())
}

// join undoes split, for a rest that may have been written.
func (r *region) join(rest region) {
	r.bytes = unsafe.Slice(unsafe.SliceData(r.bytes), len(r.bytes)+len(rest.bytes))
	r.dirty = len(r.bytes)
}
