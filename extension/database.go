package extension

import (
	"crypto/rand"
	"encoding/binary"
	"strconv"
	"sync"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/extension/internal/pins"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/tuning"
)

const (
	memoryLimitSetting = "quiver_memory_limit"
	thresholdsSetting  = tuning.Setting
)

// database is what the calls on one DuckDB instance share.
type database struct {
	budget mem.Budget
	plans  planCache
	pins   *pins.Registry
	// opened has the *planning of each cabi.Thread that is between open and start.
	opened sync.Map

	mutex sync.Mutex
	jobs  map[int64]*job
}

func newDatabase() *database { return &database{jobs: map[int64]*job{}, pins: pins.NewRegistry()} }

func (db *database) defineSettings(loader *cabi.Loader) {
	loader.AddOption(cabi.Option{
		Name:        memoryLimitSetting,
		Description: "The most memory that quiver's operators may use before they spill, such as '4GB'. By default half of memory_limit, if the machine has room for both",
		Update:      func(_ *cabi.Context, value string) { parseMemoryLimit(value) },
		Close:       db.close,
	})
	loader.AddOption(cabi.Option{
		Name:        thresholdsSetting,
		Description: "DEBUG SETTING: a JSON object that moves the thresholds at which quiver's operators change their methods",
		Update:      func(_ *cabi.Context, value string) { thresholds(value) },
	})
}

// thresholds returns what a value of quiver_debug_thresholds stands for.
func thresholds(value string) *tuning.Thresholds {
	if value == "" {
		return tuning.Default()
	}
	parsed, err := tuning.Parse(value)
	if err != nil {
		fault.Raise(fault.InvalidInput, "%s: %v", thresholdsSetting, err)
	}
	return parsed
}

func threadsOf(context *cabi.Context) int {
	threads, err := strconv.Atoi(context.Setting("threads"))
	fault.Check(err)
	return threads
}

// newToken returns a number that nobody can guess, by which generated SQL names its job.
func newToken() int64 {
	var random [8]byte
	_, _ = rand.Read(random[:]) // never fails
	return int64(binary.NativeEndian.Uint64(random[:])>>2 | 1<<62)
}

// acquire returns the job of a token with one more hold on it, which the caller releases.
func (db *database) acquire(token cabi.Value) *job {
	if token.IsNull() {
		refuse()
	}
	number := token.Integer()
	db.mutex.Lock()
	defer db.mutex.Unlock()
	j := db.jobs[number]
	if j == nil {
		refuse()
	}
	j.holds++
	return j
}

// sweep frees, without waiting for their timeout, the unclaimed jobs of statements that are over.
func (db *database) sweep(over func(statement) bool) {
	db.mutex.Lock()
	var jobs []*job
	for _, j := range db.jobs {
		if over(j.statement) {
			jobs = append(jobs, j)
		}
	}
	db.mutex.Unlock()
	for _, j := range jobs {
		j.claim()
	}
}

// sweepBefore is sweep for the earlier statements of a connection.
func (db *database) sweepBefore(s statement) {
	db.sweep(func(earlier statement) bool { return earlier.connection == s.connection && earlier.number < s.number })
}

func (db *database) close() {
	db.sweep(func(statement) bool { return true })
	db.pins.Close()
	db.budget.Close()
	db.plans.close()
}

// lock is acquire, and also locks the job until the caller is done.
func (db *database) lock(token cabi.Value) (j *job, done func()) {
	j = db.acquire(token)
	j.mutex.Lock()
	return j, func() {
		j.mutex.Unlock()
		j.Release()
	}
}

func refuse() {
	fault.Raise(fault.InvalidInput, "this function is internal to quiver, and serves only the calls that quiver generates")
}

// element returns the item that an argument of an internal function numbers.
func element[T any](items []T, index cabi.Value) T {
	if index.IsNull() || uint64(index.Integer()) >= uint64(len(items)) {
		refuse()
	}
	return items[index.Integer()]
}
