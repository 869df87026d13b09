package mem

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// temporaryPrefix starts the name of each of DuckDB's temporary files.
const temporaryPrefix = "duckdb_temp_"

// Disk is where blocks spill, as DuckDB's settings have it. The zero value allows no spilling.
type Disk struct {
	Directory string
	// Limit is the most bytes in the directory, DuckDB's own included, if Limited is set. Otherwise
	// spilling may take nine tenths of the free space.
	Limit   int64
	Limited bool
	// Forbidden, unless nil, is the reason why nothing may spill.
	Forbidden error
}

// Room returns how many bytes could spill if nothing else were in the directory.
func (d Disk) Room() int64 {
	free, err := d.freeSpace()
	switch {
	case err != nil:
		return 0
	case d.Limited:
		return min(d.Limit, free)
	default:
		return defaultLimit(free)
	}
}

func defaultLimit(free int64) int64 { return free / 10 * 9 }

// freeSpace returns an error if it is plain that no file can be made.
func (d Disk) freeSpace() (int64, error) {
	if d.Forbidden != nil {
		return 0, d.Forbidden
	}
	if d.Directory == "" {
		return 0, errors.New("temp_directory is empty")
	}
	existing := filepath.Clean(d.Directory)
	err := unix.Access(existing, unix.W_OK)
	if errors.Is(err, fs.ErrNotExist) { // it is created when it is first needed
		existing = filepath.Dir(existing)
		err = unix.Access(existing, unix.W_OK)
	}
	var status unix.Statfs_t
	if err == nil {
		err = unix.Statfs(existing, &status)
	}
	if err != nil {
		return 0, fmt.Errorf("temp_directory %s: %w", d.Directory, err)
	}
	return int64(status.Bavail) * int64(status.Bsize), nil //nolint:unconvert // the types differ between systems
}

// allowance returns the most bytes that may be spilled, given those that are.
func (d Disk) allowance(spilled int64) (int64, error) {
	free, err := d.freeSpace()
	if err != nil || !d.Limited {
		return defaultLimit(free + spilled), err
	}
	allowed := d.Limit
	entries, _ := os.ReadDir(d.Directory) // none if it is yet to be created
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), temporaryPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil {
			allowed -= info.Size()
		}
	}
	return max(allowed, 0), nil
}

// createUnlinked returns a private file that had a name only while it was empty.
func createUnlinked(directory string) (*os.File, error) {
	file, err := os.CreateTemp(directory, temporaryPrefix+"quiver_*")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// reserveSpace grows a file by zeros that have their place on disk. A full disk is then an error here,
// and not a bus error when a page is written.
func reserveSpace(file *os.File, from, to int) error {
	err := preallocate(file, from, to)
	for errors.Is(err, unix.EINTR) {
		err = preallocate(file, from, to)
	}
	if !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	zeros := make([]byte, PageBytes/32)
	for offset := from; offset < to; offset += len(zeros) {
		if _, err := file.WriteAt(zeros, int64(offset)); err != nil {
			return err
		}
	}
	return nil
}
