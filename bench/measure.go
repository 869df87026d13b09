package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A setting is what differs between the tables of one report.
type setting struct {
	client  string
	scale   float64
	threads int
}

// A measurement is one side of a case.
type measurement struct {
	elapsed   time.Duration
	peakBytes uint64
	rows      int64
	// answer is a hash of the result's names, types and rows, in any order.
	answer string
	err    error
}

// An outcome is a case, measured both ways.
type outcome struct {
	name        string
	benchCase   benchCase
	setting     setting
	native, own measurement
}

// failure says why the case does not count: only an answer that equals DuckDB's does.
func (o outcome) failure() error {
	switch {
	case o.own.err != nil:
		return fmt.Errorf("quiver: %w", o.own.err)
	case o.native.err != nil:
		return fmt.Errorf("not checked, as DuckDB gave no answer: %w", o.native.err)
	case o.native.answer != o.own.answer:
		return fmt.Errorf("wrong answer: %d rows, where DuckDB has %d", o.own.rows, o.native.rows)
	}
	return nil
}

func (o outcome) speedUp() float64 { return o.native.elapsed.Seconds() / o.own.elapsed.Seconds() }

// A dataset is a suite's data at one scale, in a folder of its own.
type dataset struct{ folder string }

func (d dataset) database() string { return filepath.Join(d.folder, "data.duckdb") }

func (d dataset) expand(script string) string { return strings.ReplaceAll(script, "$FOLDER", d.folder) }

// generate works in a child too, as a child's peak memory starts from that of its parent.
func generate(ctx context.Context, s suite, scale float64, scratch string) (dataset, error) {
	folder, err := os.MkdirTemp(scratch, "data")
	if err != nil {
		return dataset{}, err
	}
	d := dataset{folder}
	script := fmt.Sprintf("SET VARIABLE scale = %g;\n%s%s", scale, macros, s.setup)
	if _, _, err := (client{program: worker("load")}).run(ctx, d.database(), d.expand(script)); err != nil {
		return d, fmt.Errorf("generating %s: %w", s.name, err)
	}
	return d, nil
}

// The database keeps the time and sums up the result, so every client is measured alike. now() is
// when a statement starts.
const (
	prologue = "SET threads = %d; CREATE TEMP TABLE times(micros BIGINT);\n"
	timedRun = `DROP TABLE IF EXISTS result; SET VARIABLE started = epoch_us(now());
CREATE TEMP TABLE result AS %s;
INSERT INTO times SELECT epoch_us(now()) - getvariable('started');
`
	epilogue = `SELECT (SELECT 1000 * quantile_disc(micros, 0.5) FROM times), count(*),
  md5(concat(any_value(typeof(result)), sum(hash(result)))) FROM result`
)

// A time is the median of as many runs, up to maxRuns, as fit in enoughTime.
const (
	maxRuns    = 7
	enoughTime = 1500 * time.Millisecond
)

// A workload is a query that is timed, and the statements that a process runs once before it.
type workload struct{ preparation, query string }

// A trial measures queries in one setting.
type trial struct {
	client  client
	data    dataset
	threads int
	timeout time.Duration
}

// measure takes the memory from a process that runs the query once. If that was quick, it takes
// the time from a second process that repeats it.
func (t trial) measure(ctx context.Context, w workload) measurement {
	first := t.repeat(ctx, w, 1)
	if first.err != nil {
		return first
	}
	if runs := min(maxRuns, int(enoughTime/max(first.elapsed, 1))); runs >= 3 {
		again := t.repeat(ctx, w, runs)
		first.elapsed, first.err = again.elapsed, again.err
		if again.err == nil && again.answer != first.answer {
			first.err = errors.New("the answer changes from run to run")
		}
	}
	return first
}

func (t trial) repeat(ctx context.Context, w workload, runs int) (m measurement) {
	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	script := fmt.Sprintf(prologue, t.threads) + w.preparation + strings.Repeat(fmt.Sprintf(timedRun, w.query), runs) + epilogue
	var line string
	line, m.peakBytes, m.err = t.client.run(ctx, t.data.database(), t.data.expand(script))
	if errors.Is(m.err, context.DeadlineExceeded) {
		m.err = fmt.Errorf("stopped after %s", t.timeout)
	}
	if m.err == nil {
		_, m.err = fmt.Sscanf(line, "%d,%d,%s", &m.elapsed, &m.rows, &m.answer)
	}
	return m
}
