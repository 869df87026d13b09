package cabi

import "github.com/quiver-duckdb/quiver/internal/base/fault"

var (
	contextGetFileSystem = declare("context_get_file_system")
	pathExists           = declare("file_system_path_exists")
)

// CheckAccess returns DuckDB's reason why a local path may not be used, or nil. No setting shows all
// such reasons: disabled_filesystems always reads as empty.
func (c *Context) CheckAccess(path string) error {
	return fault.Catch(func() { pathExists.get(contextGetFileSystem.get(c.handle), uintptr(str(path))) })
}
