package work

import (
	"slices"
	"sync"
	"time"
)

// Measurement is one row of quiver_profile.
type Measurement struct {
	// Kind is "plan", "input", "phase", "index", "variable", "step", "epoch", "choice", "counter", "spill", "operator" or "result".
	Kind string
	// Name tells measurements of one kind apart, and Detail says what was chosen and why.
	Name, Detail string
	Rows         int64
	Time         time.Duration
	Bytes        int64
}

// Profile collects the measurements of a run. A nil Profile drops them.
type Profile struct {
	mutex        sync.Mutex
	measurements []Measurement
}

// Add records a measurement.
func (p *Profile) Add(m Measurement) {
	if p == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.measurements = append(p.measurements, m)
}

// Measurements returns all that was recorded, in order.
func (p *Profile) Measurements() []Measurement {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.measurements)
}

// Accumulate adds the figures of m to the measurement of the same kind, name and detail, which is
// how threads report their shares of one job.
func (p *Profile) Accumulate(m Measurement) {
	if p == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for i := range p.measurements {
		if sum := &p.measurements[i]; sum.Kind == m.Kind && sum.Name == m.Name && sum.Detail == m.Detail {
			sum.Rows, sum.Time, sum.Bytes = sum.Rows+m.Rows, sum.Time+m.Time, sum.Bytes+m.Bytes
			return
		}
	}
	p.measurements = append(p.measurements, m)
}
