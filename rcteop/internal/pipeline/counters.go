package pipeline

// Counter names something that quiver_profile counts.
type Counter uint8

// The counters.
const (
	InvariantBuilds Counter = iota
	EpochBuilds
	InputScans
	ScannedRows
	JoinedRows
	KeyProbes
	PartialKeyProbes
	IndexProbes
	BandProbes
	MultiwayProbes
	ParallelRounds
	PartitionedSinks
	PreaggregatedRows
	CombinedCandidates
	BestFirstPhases
	DepthFirstPieces
	IndependentParts
	MergedRows
	CutOffRows
	counterCount
)

var counterNames = [counterCount]string{
	InvariantBuilds:    "invariant index builds",
	EpochBuilds:        "epoch index builds",
	InputScans:         "input scans",
	ScannedRows:        "scanned rows",
	JoinedRows:         "joined rows",
	KeyProbes:          "full-key probes",
	PartialKeyProbes:   "partial-key probes",
	IndexProbes:        "index probes",
	BandProbes:         "range probes",
	MultiwayProbes:     "multiway probes",
	ParallelRounds:     "parallel rounds",
	PartitionedSinks:   "partitioned sinks",
	PreaggregatedRows:  "pre-aggregated rows",
	CombinedCandidates: "combined candidates",
	BestFirstPhases:    "best-first phases",
	DepthFirstPieces:   "depth-first pieces",
	IndependentParts:   "independent parts",
	MergedRows:         "merged rows",
	CutOffRows:         "rows cut off",
}

func (c Counter) String() string { return counterNames[c] }

// Counters belong to one worker.
type Counters [counterCount]int64

// Add adds other counts to these.
func (c *Counters) Add(other *Counters) {
	for i, count := range other {
		c[i] += count
	}
}

// Handled returns the rows that were scanned or joined, which is a measure of work.
func (c *Counters) Handled() int64 { return c[ScannedRows] + c[JoinedRows] }
