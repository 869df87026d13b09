package relation

import "github.com/quiver-duckdb/quiver/internal/base/fault"

// Attempt runs work that is only a shortcut, and reports whether it got through without an error.
// An interrupt or a bug is raised all the same.
func Attempt(shortcut func()) bool {
	err := fault.Catch(shortcut)
	if class := fault.ClassOf(err); class == fault.Interrupt || class == fault.Bug {
		fault.Check(err)
	}
	return err == nil
}
