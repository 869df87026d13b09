//go:build !race

package mem

import "golang.org/x/sys/unix"

const canRemap = true

func mapPages(bytes int) ([]byte, error) {
	block, err := unix.Mmap(-1, 0, bytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err == nil {
		_ = unix.Madvise(block, unix.MADV_HUGEPAGE) // only advice: small pages work too
	}
	return block, err
}

func remapPages(block []byte, bytes int) ([]byte, error) {
	return unix.Mremap(block, bytes, unix.MREMAP_MAYMOVE)
}

func unmapPages(block []byte) {
	_ = unix.Munmap(block) // fails only for a block that was never mapped
}
