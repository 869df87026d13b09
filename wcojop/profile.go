package wcojop

import (
	"fmt"

	"github.com/quiver-duckdb/quiver/internal/base/work"
)

func (j *join) note(format string, args ...any) {
	if j.run.Profile != nil {
		j.run.Profile.Add(work.Measurement{Kind: "choice", Name: "join", Detail: fmt.Sprintf(format, args...)})
	}
}

// report adds this reader's share to the profile.
func (x *reader) report() {
	for i := range x.walker.frames {
		f := &x.walker.frames[i]
		m := work.Measurement{Kind: "variable", Name: x.variables[f.variable].name, Detail: f.describe(), Rows: f.bindings}
		if i == 0 {
			m.Time = x.spent
		}
		x.run.Profile.Accumulate(m)
	}
}

func (s *step) describe() string {
	switch {
	case s.listed:
		return "listed"
	case s.scattered != nil:
		return "counted for all values of its parent at once"
	case s.cached:
		return "counted, and remembered"
	default:
		return "counted"
	}
}
