package mem

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// macOS cannot resize a mapping, so a block that outgrows its pages is copied.
const canRemap = false

func remapPages(unsafe.Pointer, int, int) (unsafe.Pointer, error) { return nil, errors.ErrUnsupported }

func adviseAnonymous([]byte) {}

func adviseFile([]byte) {}

func createUnnamed(directory string) (*os.File, error) { return createUnlinked(directory) }

func preallocate(file *os.File, from, to int) error {
	space := unix.Fstore_t{Flags: unix.F_ALLOCATEALL, Posmode: unix.F_PEOFPOSMODE, Length: int64(to - from)}
	if err := unix.FcntlFstore(file.Fd(), unix.F_PREALLOCATE, &space); err != nil {
		return err
	}
	return file.Truncate(int64(to))
}
