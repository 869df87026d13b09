package mem

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

const canRemap = true

func remapPages(start unsafe.Pointer, from, to int) (unsafe.Pointer, error) {
	return unix.MremapPtr(start, uintptr(from), nil, uintptr(to), unix.MREMAP_MAYMOVE)
}

func adviseAnonymous(pages []byte) {
	_ = unix.Madvise(pages, unix.MADV_HUGEPAGE) // only advice: small pages work too
}

func adviseFile(pages []byte) {
	_ = unix.Madvise(pages, unix.MADV_DONTFORK) // or a forked child would keep the file alive
}

// createUnnamed returns a file that never has a name, so that not even a killed process leaves it behind.
func createUnnamed(directory string) (*os.File, error) {
	file, err := os.OpenFile(directory, unix.O_TMPFILE|os.O_EXCL|os.O_RDWR, 0o600)
	if err != nil { // not every file system can
		return createUnlinked(directory)
	}
	return file, nil
}

func preallocate(file *os.File, from, to int) error {
	return unix.Fallocate(int(file.Fd()), 0, int64(from), int64(to-from))
}
