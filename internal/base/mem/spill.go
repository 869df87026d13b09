package mem

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

// growingFiles has a token for each spill file that stays open so that it can grow. Any other is kept
// alive by its mapping alone, and takes none of the process's file descriptors.
var growingFiles = make(chan struct{}, 64)

// spillArea is a database's share of its Disk. Each region has a file of its own, which starts as
// zeros and whose space returns when the region is unmapped.
type spillArea struct {
	disk atomic.Pointer[Disk]
	used atomic.Int64
	// created has the directories that did not exist as its keys.
	created sync.Map
}

func (s *spillArea) configure(disk Disk) { s.disk.Store(&disk) }

// charge counts bytes as spilled, and returns the directory for them.
func (s *spillArea) charge(bytes int) (string, error) {
	disk := s.disk.Load()
	if disk == nil {
		disk = new(Disk)
	}
	allowed, err := disk.allowance(s.used.Load())
	if err != nil {
		return "", err
	}
	if s.used.Add(int64(bytes)) > allowed {
		used := s.used.Add(-int64(bytes))
		return "", fmt.Errorf("it has spilled %s of the %s that max_temp_directory_size leaves it", size(used), size(allowed))
	}
	return disk.Directory, nil
}

func (s *spillArea) create(want request) (region, error) {
	directory, err := s.charge(want.bytes)
	if err != nil {
		return region{}, err
	}
	r, err := s.mapNewFile(directory, want)
	if err != nil {
		s.used.Add(-int64(want.bytes))
		return region{}, fmt.Errorf("temp_directory %s: %w", directory, err)
	}
	r.watch()
	return r, nil
}

func (s *spillArea) mapNewFile(directory string, want request) (region, error) {
	err := os.Mkdir(directory, 0o700)
	if err == nil {
		s.created.Store(directory, true)
	} else if !errors.Is(err, fs.ErrExist) {
		return region{}, err
	}
	file, err := createUnnamed(directory)
	if err != nil {
		return region{}, err
	}
	var r region
	err = reserveSpace(file, 0, want.bytes)
	if err == nil {
		r, err = mapFile(file, want.bytes)
	}
	if err == nil && want.growing && canRemap {
		select {
		case growingFiles <- struct{}{}:
			r.file = file
			return r, nil
		default:
		}
	}
	_ = file.Close() // it has no content to lose
	return r, err
}

func (s *spillArea) extend(r *region, bytes int) bool {
	if r.file == nil {
		return false
	}
	before := len(r.bytes)
	if _, err := s.charge(bytes - before); err != nil {
		return false
	}
	r.unwatch()
	defer r.watch()
	if reserveSpace(r.file, before, bytes) == nil && r.remap(bytes) == nil {
		return true
	}
	_ = r.file.Truncate(int64(before)) // at worst the space returns with the rest
	s.used.Add(int64(before - bytes))
	return false
}

func (s *spillArea) release(r region) {
	r.unwatch()
	r.unmap()
	if r.file != nil {
		_ = r.file.Close() // its content is no longer wanted
		<-growingFiles
	}
	s.used.Add(-int64(len(r.bytes)))
}

func (s *spillArea) removeDirectory() {
	for directory := range s.created.Range {
		_ = os.Remove(directory.(string)) // fails if others have files in it
	}
}

// errBusError is what a spilled page raises if the system cannot read it or find a place for it.
var errBusError = fault.New(fault.OutOfMemory, "quiver could not read or write what it spilled to temp_directory; the disk may be full or failing")

func (r *region) watch() { fault.ExplainFaults(uintptr(r.start()), len(r.bytes), errBusError) }

func (r *region) unwatch() { fault.ForgetFaults(uintptr(r.start())) }
