package mem

import (
	"bytes"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

func spillingBudget(limit int64, disk Disk) *Budget {
	budget := new(Budget)
	budget.SetLimit(limit)
	budget.SetDisk(disk)
	return budget
}

func TestBlocksKeepTheirContentThroughPoolAndDisk(t *testing.T) {
	const limit = 4 * PageBytes
	directory := filepath.Join(t.TempDir(), "spill")
	budget := spillingBudget(limit, Disk{Directory: directory})
	arena := NewArena(budget)
	blocks := make([][]byte, 4)
	rapid.Check(t, func(t *rapid.T) {
		i, more := rapid.IntRange(0, len(blocks)-1).Draw(t, "block"), rapid.IntRange(0, 9).Draw(t, "steps")*400_001
		require.Equal(t, len(blocks[i]), bytes.Count(blocks[i], []byte{byte(i + 1)}))
		if len(blocks[i]) > limit {
			Free(arena, blocks[i])
			blocks[i] = nil
		}
		kept := len(blocks[i])
		blocks[i] = Shrink(arena, Resize(arena, blocks[i], kept+more, "a test"))
		require.Equal(t, more, bytes.Count(blocks[i], []byte{0}))
		copy(blocks[i][kept:], bytes.Repeat([]byte{byte(i + 1)}, more))
		require.LessOrEqual(t, budget.used.Load(), int64(limit))
	})
	Make[byte](arena, 2*limit, "a test")
	entries, err := os.ReadDir(directory)
	require.NoError(t, err)
	require.Empty(t, entries)

	arena.Close()
	budget.Close()
	require.Zero(t, budget.Used())
	require.Empty(t, growingFiles)
	require.NoDirExists(t, directory)
}

func TestReusedPagesAreCleared(t *testing.T) {
	arena := NewArena(new(Budget))
	defer arena.Close()
	idlePages.trim(0)
	first := Raw[byte](arena, 3*PageBytes, "a test")
	copy(first, bytes.Repeat([]byte{1}, len(first)))
	Free(arena, first)
	second := Make[byte](arena, 3*PageBytes, "a test")
	require.Same(t, &first[0], &second[0])
	require.Equal(t, len(second), bytes.Count(second, []byte{0}))
}

func TestFilesOfDuckDBCountAgainstTheDiskLimit(t *testing.T) {
	directory := t.TempDir()
	arena := NewArena(spillingBudget(1, Disk{Directory: directory, Limit: 3 * PageBytes, Limited: true}))
	defer arena.Close()
	Free(arena, Raw[byte](arena, 3*PageBytes, "a test"))
	require.NoError(t, os.WriteFile(filepath.Join(directory, "duckdb_temp_storage.tmp"), []byte{1}, 0o600))
	err := fault.Catch(func() { Raw[byte](arena, 3*PageBytes, "a test") })
	require.Equal(t, fault.OutOfMemory, fault.ClassOf(err))
	require.ErrorContains(t, err, "max_temp_directory_size")
}

func TestSpillFilesArePrivateAndHaveNoName(t *testing.T) {
	for _, create := range []func(string) (*os.File, error){createUnnamed, createUnlinked} {
		file, err := create(t.TempDir())
		require.NoError(t, err)
		info, err := file.Stat()
		require.NoError(t, err)
		require.EqualValues(t, 0o600, info.Mode().Perm())
		require.Zero(t, info.Sys().(*syscall.Stat_t).Nlink)
		require.NoError(t, file.Close())
	}
}

func TestBusErrorBecomesOutOfMemory(t *testing.T) {
	if !canRemap {
		t.Skip("no spill file stays open")
	}
	budget := spillingBudget(1, Disk{Directory: t.TempDir()})
	r, err := budget.obtain(request{bytes: PageBytes, growing: true}, false)
	require.NoError(t, err)
	defer budget.release(r)
	require.NoError(t, r.file.Truncate(0))
	require.Equal(t, errBusError, fault.Catch(func() { clear(r.bytes) }))
}
