package extension

import (
	"cmp"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

// unlimited stands for any size from here on, and leaves room to add two.
const unlimited = 1 << 61

// Capacity implements binder.Host.
func (j *job) Capacity() (bytes int64, spills bool) {
	// ampleDisk is enough space that a wrong estimate is unlikely to fill it.
	const ampleDisk = 1 << 30
	disk := spillDisk(j.context, j.Setting).Room()
	return memoryLimit(j.Setting) + disk, disk >= ampleDisk
}

// configureBudget reads the settings anew, since the host does not tell when its own change.
func (db *database) configureBudget(context *cabi.Context) {
	db.budget.SetLimit(memoryLimit(context.Setting))
	db.budget.SetDisk(spillDisk(context, context.Setting))
}

// memoryLimit returns the bytes that the operators may hold in memory.
func memoryLimit(setting func(name string) string) int64 {
	if given := parseMemoryLimit(setting(memoryLimitSetting)); given > 0 {
		return given
	}
	hostLimit, isSize := parseSize(setting("max_memory"))
	if !isSize {
		hostLimit = unlimited
	}
	return defaultMemoryLimit(hostLimit, machineMemory())
}

// parseMemoryLimit returns the bytes that a value of quiver_memory_limit stands for, or 0 for the default.
func parseMemoryLimit(value string) int64 {
	bytes, _ := parseSize(value)
	if bytes == 0 && value != "" {
		fault.Raise(fault.InvalidInput, "%s must be a size such as '500MB' or '4GiB', not '%s'", memoryLimitSetting, value)
	}
	return bytes
}

func parseSize(text string) (bytes int64, isSize bool) {
	parsed, err := humanize.ParseBytes(strings.NewReplacer("bytes", "", "byte", "").Replace(text))
	return int64(min(parsed, unlimited)), err == nil
}

// defaultMemoryLimit is half of DuckDB's limit, as far as the machine has room for both.
func defaultMemoryLimit(hostLimit, machine int64) int64 {
	if hostLimit >= machine { // DuckDB is not held to the machine, so no sum would fit
		return machine / 2
	}
	margin := machine / 20
	return max(min(hostLimit/2, max(machine-margin-hostLimit, margin)), 1)
}

// machineMemory returns the memory of the machine, or of the container if that has less.
var machineMemory = sync.OnceValue(func() int64 {
	least := uint64(math.MaxUint64)
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := source(); err == nil && bytes > 0 {
			least = min(least, bytes)
		}
	}
	return int64(min(least, unlimited))
})

// spillDisk returns what DuckDB's settings allow of its temporary directory.
func spillDisk(context *cabi.Context, setting func(name string) string) mem.Disk {
	disk := mem.Disk{Directory: setting("temp_directory")}
	disk.Limit, disk.Limited = parseSize(setting("max_temp_directory_size"))
	switch {
	case disk.Directory == "":
	case setting("temp_file_encryption") == "true":
		disk.Forbidden = errors.New("temp_file_encryption is on, and quiver cannot encrypt what it spills")
	case strings.Contains(disk.Directory, ":/"):
		disk.Forbidden = errors.New("temp_directory is not a local path")
	default:
		disk.Forbidden = context.CheckAccess(filepath.Join(disk.Directory, "quiver"))
	}
	if rest, inHome := strings.CutPrefix(disk.Directory, "~"); inHome {
		disk.Directory = cmp.Or(setting("home_directory"), os.Getenv("HOME")) + rest
	}
	return disk
}
