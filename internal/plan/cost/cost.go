// Package cost compares the time that quiver and DuckDB are expected to take, for the mode auto.
//
// quiver's time is mostly that of copying and indexing its inputs, and DuckDB's that of its largest
// intermediate results. The planners describe a join (join.go) or a recursion (recursion.go) by
// estimates, and both are priced in the same units (unit.go).
package cost

import (
	"fmt"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/tuning"
)

// Comparison is the verdict on a join or a recursion.
type Comparison struct {
	// Quiver and DuckDB are the expected times in nanoseconds.
	Quiver, DuckDB float64
	// Take says that quiver should run it.
	Take   bool
	Reason string
}

func (c Comparison) String() string {
	return fmt.Sprintf("%s (expected: quiver %s, DuckDB %s)", c.Reason, formatTime(c.Quiver), formatTime(c.DuckDB))
}

// formatTime keeps two digits, which is more than an estimate has.
func formatTime(nanoseconds float64) string {
	switch {
	case nanoseconds >= float64(time.Hour):
		return "hours"
	case nanoseconds >= float64(time.Second):
		return humanize.Ftoa(round(nanoseconds/float64(time.Second))) + " s"
	}
	return humanize.Ftoa(round(max(nanoseconds/float64(time.Millisecond), 0.1))) + " ms"
}

func formatRows(rows float64) string { return humanize.Commaf(round(max(rows, 1))) }

func round(number float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', 2, 64), 64)
	return rounded
}

const (
	// joinStart and recursionStart are what remains of planning once the decision is made, with the start of the operator.
	joinStart      = 1.5 * float64(time.Millisecond)
	recursionStart = 0.5 * float64(time.Millisecond)
	// quiver promises to take at most toleratedRatio times as long as DuckDB, and 5 ms. Of those,
	// toleratedLoss are left after the decision.
	toleratedRatio = 4.0 / 3
	toleratedLoss  = 3 * float64(time.Millisecond)
	// smallStake is the expected time of quiver up to which a wrong choice of it hardly breaks the promise.
	smallStake = 12 * float64(time.Millisecond)
)

// Machine is where the work is done.
type Machine struct {
	Threads int
	// Cheaper lets tests decide.
	Cheaper tuning.Choice
}

// MachineOf reads the host's settings.
func MachineOf(setting func(name string) string) Machine {
	threads, _ := strconv.Atoi(setting("threads"))
	m := Machine{Threads: max(threads, 1)}
	if text := setting(tuning.Setting); text != "" {
		thresholds, err := tuning.Parse(text)
		fault.Check(err)
		m.Cheaper = thresholds.Plan.Cheaper
	}
	return m
}

// overridden returns a verdict as a test wants it.
func (m Machine) overridden(c Comparison) Comparison {
	if take := m.Cheaper.Decide(c.Take); take != c.Take {
		c.Take, c.Reason = take, tuning.Setting+" says so"
	}
	return c
}

// compare turns the work of both engines into times. DuckDB scans with a thread for each row group.
func (m Machine) compare(start, quiver, duckDB float64, inputs []Input) Comparison {
	const rowGroup = 122_880
	threads := 1.0
	for _, input := range inputs {
		threads = max(threads, min(input.Stored/rowGroup, float64(m.Threads)))
	}
	c := Comparison{Quiver: start + quiver/threads, DuckDB: duckDB / threads}
	c.Take = c.Quiver < c.DuckDB
	return c
}

func (c Comparison) winsClearly() bool { return 2*c.Quiver < c.DuckDB }

// keepsPromise reports whether quiver may run even if it is the slower.
func (c Comparison) keepsPromise() bool { return c.Quiver <= toleratedRatio*c.DuckDB+toleratedLoss }

func costlyInputs(inputs []Input) string {
	rows := 0.0
	for _, input := range inputs {
		rows += input.Rows
	}
	return "copying and indexing about " + formatRows(rows) + " rows would cost more than it saves"
}
