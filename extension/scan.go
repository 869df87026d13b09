package extension

import (
	"slices"
	"sync"
	"time"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
)

const (
	// claimedRows is the scan's estimate, which makes DuckDB put every feed before it.
	claimedRows = 1 << 40
	// heartbeat is how long a scan keeps one of DuckDB's threads before it returns, with rows or without.
	heartbeat = 4 * time.Millisecond
)

var errIncomplete = fault.New(fault.InvalidInput, "DuckDB did not complete an input before quiver needed it; use mode := 'native'")

func (db *database) bindScan(binding cabi.TableBinding) cabi.Source {
	j, done := db.lock(binding.Value(0))
	defer done()
	op := element(j.operations, binding.Value(1))
	db.configureBudget(binding.Context)
	binding.AddColumn(aliveColumn, binding.NewType(cabi.Boolean))
	for i, c := range op.Columns {
		binding.AddColumn(scanColumn(i), j.hostType(binding.Context, c))
	}
	binding.Estimate(claimedRows)
	if !op.Plan.Ordered() {
		binding.DropOrder()
	}
	return j.place(op, len(op.Inputs)).hold()
}

// Open implements cabi.Source.
func (in *instance) Open(context *cabi.Context, columns []int) (cabi.Scan, int) {
	s := &scan{instance: in, threads: threadsOf(context), ready: make(chan struct{})}
	s.project(columns)
	if in.Plan.Ordered() {
		return s, 1
	}
	return s, s.threads
}

// scan returns the result of one execution.
type scan struct {
	instance *instance
	plan     operator.Plan
	// outputs are the columns that DuckDB wants.
	outputs []output
	threads int

	// ready is closed once result or err is set, which took preparing.
	ready     chan struct{}
	preparing time.Duration
	result    operator.Result
	err       error

	mutex     sync.Mutex
	execution *execution
	started   time.Time
	// reading counts the readers that have not reached their end, and finished says that all did.
	reading  int
	finished bool
}

// output is a column of a scan, and its place in the plan's batches. The aliveColumn has no type.
type output struct {
	typ    *column.Type
	source int
}

// project chooses the plan for the wanted columns, of which 0 is the aliveColumn.
func (s *scan) project(wanted []int) {
	var used []int
	for _, col := range wanted {
		if col > 0 {
			used = append(used, col-1)
		}
	}
	if projector, ok := s.instance.Plan.(operator.Projector); ok {
		s.plan = projector.Project(used)
	}
	s.outputs = make([]output, len(wanted))
	for i, col := range wanted {
		if col > 0 {
			s.outputs[i] = output{s.instance.Columns[col-1].Type, col - 1}
			if s.plan != nil {
				s.outputs[i].source = slices.Index(used, col-1)
			}
		}
	}
	if s.plan == nil {
		s.plan = s.instance.Plan
	}
}

// join returns the execution for one more reader, starting it for the first, or nil if it is over.
func (s *scan) join() *execution {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.finished {
		return nil
	}
	if s.execution == nil {
		s.execution, s.started = s.instance.take(), time.Now()
		s.execution.run.Threads = s.threads
		s.execution.run.Go(func() {
			defer close(s.ready)
			s.err = fault.Catch(s.start)
			s.preparing = time.Since(s.started)
		})
	}
	s.reading++
	return s.execution
}

func (s *scan) start() {
	run := s.execution.run
	tables := make([]*column.Table, len(s.execution.inputs))
	for i, input := range s.execution.inputs {
		if s.instance.Inputs[i].Pin != nil {
			continue
		}
		if input == nil || !input.complete.Load() {
			fault.Check(errIncomplete)
		}
		tables[i] = input.table
	}
	select {
	case s.instance.job.starting <- struct{}{}:
		defer func() { <-s.instance.job.starting }()
	case <-run.Closing():
	}
	run.Check()
	pinned := s.execution.openPins(s.instance.Inputs, tables)
	result, err := s.plan.Start(run, operator.Inputs{Tables: tables, Dictionary: s.execution.dictionary, Pins: pinned})
	fault.Check(err)
	s.result = result
}

// leave frees the execution when its last reader is done, since the query may go on for long.
func (s *scan) leave() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.reading--
	if s.reading == 0 {
		s.finish()
	}
}

// Release implements cabi.Scan.
func (s *scan) Release() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.finish()
}

func (s *scan) finish() {
	if !s.finished && s.execution != nil {
		s.measure(s.execution.run)
		s.execution.close()
	}
	s.finished = true
}

func (s *scan) measure(run *work.Run) {
	if run.Profile == nil {
		return
	}
	name := s.plan.Explain().Text
	if spilled := run.Arena.PeakSpilled(); spilled > 0 {
		run.Profile.Add(work.Measurement{Kind: "spill", Name: name, Bytes: spilled, Detail: "the most that was in temp_directory at once"})
	}
	_, peak := run.Arena.Usage()
	run.Profile.Add(work.Measurement{Kind: "operator", Name: name, Time: time.Since(s.started), Bytes: peak})
}

// Progress implements cabi.Scan.
func (s *scan) Progress() float64 {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.finished {
		return 1
	}
	if s.execution == nil {
		return 0
	}
	select {
	case <-s.ready:
		share := preparedShare(s.preparing)
		if s.err == nil {
			share += (1 - share) * s.result.Progress()
		}
		return share
	default:
		return preparedShare(time.Since(s.started))
	}
}

// preparedShare is the progress of an operator that has been preparing for so long. It cannot say how
// much is left, so the share rises ever more slowly toward one half.
func preparedShare(taken time.Duration) float64 {
	const halfway = 5 * time.Second
	return float64(taken) / float64(taken+halfway) / 2
}

// NewReader implements cabi.Scan.
func (s *scan) NewReader() func(cabi.Chunk) { return (&reader{scan: s}).read }
