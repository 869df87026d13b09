package walk

import (
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// Report adds what the walker has done in so much time to the profile.
func (w *Walker) Report(spent time.Duration) {
	for i := range w.frames {
		f := &w.frames[i]
		m := work.Measurement{Kind: "variable", Name: w.tree.Variables[f.Variable].Name, Detail: f.describe(), Rows: f.bindings}
		if i == 0 {
			m.Time = spent
		}
		w.run.Profile.Accumulate(m)
	}
	w.run.Profile.Accumulate(work.Measurement{Kind: "counter", Name: "intersection work", Rows: w.spent})
}

func (l *loop) describe() string {
	switch {
	case l.Listed:
		return "listed"
	case l.Scattered != nil:
		return "counted for all values of its parent at once"
	case l.Cached:
		return "counted, and cached"
	default:
		return "counted"
	}
}
