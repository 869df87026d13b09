package tuning

// Recursion is the thresholds of the recursion operator.
type Recursion struct {
	// Parallel runs a pipeline on several workers.
	Parallel Choice
	// RowNanos, unless 0, is the time that each row is taken to cost. It stands in for the clock, so
	// that a test makes the same decisions whenever it runs.
	RowNanos int `tuning:"0,0,1000000"`
	// A source of fewer than TimedRows runs inline. From TrialRows on, some of its rows are timed first.
	TimedRows int `tuning:"8,2,128"`
	TrialRows int `tuning:"128,2,128"`
	// Less work than SharedNanos does not pay for another thread. Fewer rows than SharedRows run inline
	// however long they take, so that their order is repeatable.
	SharedNanos int `tuning:"200000,1,250000"`
	SharedRows  int `tuning:"1024,1,1024"`
	// RoundNanos is how long a parallel round should take. Sinks change their method between rounds.
	RoundNanos int `tuning:"4000000,20000,4000000"`

	// Preaggregate has each worker combine its rows in up to PrivateGroups of its own, which pays from
	// RowsPerGroup on.
	Preaggregate  Choice
	PrivateGroups int `tuning:"131072,1,131072"`
	RowsPerGroup  int `tuning:"4,1,8"`
	// Partition cuts groups into partitions by hash, in a pass of PartitionedRows. It does so from
	// PartitionedGroups on, and from ContendedGroups on if workers queue for rows that each hold the lock
	// for ContendedNanos.
	Partition         Choice
	PartitionedRows   int `tuning:"131072,1,131072"`
	PartitionedGroups int `tuning:"262144,1,262144"`
	ContendedGroups   int `tuning:"4096,1,4096"`
	ContendedNanos    int `tuning:"40,0,40"`
	// ExchangeBytes bounds the rows that a worker holds for the owners of partitions.
	ExchangeBytes int `tuning:"1048576,1,1048576"`
	// DeferredRows is how many candidates of a frozen state are stored before they may be combined.
	DeferredRows int `tuning:"65536,1,65536"`
	// CommitKeys is the fewest rows or keys for which the owners of partitions run side by side.
	CommitKeys int `tuning:"2048,1,2048"`
	// CachedKeys is the size of a keyed state that fits the cache. A commit visits a larger one in order.
	CachedKeys int `tuning:"131072,1,131072"`
	// GarbageBytes of replaced payloads are never worth a compaction.
	GarbageBytes int `tuning:"1048576,0,1048576"`

	// BestFirst lets a monotone recursion pass on its best keys first. That starts when an epoch changes
	// BestFirstKeys, and ends when each key has been passed on BestFirstPasses times.
	BestFirst       Choice
	BestFirstKeys   int `tuning:"256,1,256"`
	BestFirstPasses int `tuning:"16,1,16"`
	// DepthFirst follows a large frontier piece by piece, each of which leads to about PieceRows.
	DepthFirst Choice
	PieceRows  int `tuning:"4096,2,4096"`
	// Split runs a recursion that has a pivot as many small ones, of about PartRows each. The anchor
	// must have SplitRows, and SplitValues of the pivot for each thread.
	Split       Choice
	SplitRows   int `tuning:"64,1,64"`
	SplitValues int `tuning:"8,1,8"`
	PartRows    int `tuning:"16384,1,16384"`

	// An input of LazyRows or more is scanned for up to LazyProbes keys at a time, and indexed only once
	// the scans have read it LazyScans times.
	LazyRows   int `tuning:"262144,1,262144"`
	LazyProbes int `tuning:"16,1,2048"`
	LazyScans  int `tuning:"8,1,16"`
	// ZoneRows is the size of the blocks that such a scan skips by their least and greatest key.
	ZoneRows int `tuning:"2048,1,2048"`
	// BandRows is the least number of rows, and of probes between two changes, that pay for a sort.
	BandRows int `tuning:"16,1,16"`
	// BandSpan is the least number of rows with one key that pay for a search among them.
	BandSpan int `tuning:"8,1,8"`
	// An index that changes copies its columns in its own order: one that is built in each epoch from
	// SortedRows on, and one that grows once its keys have CopiedSpan rows on average.
	SortedRows int `tuning:"8192,1,8192"`
	CopiedSpan int `tuning:"4,1,4"`
	// A frontier of LentRows goes to the host without a copy. Smaller ones are gathered up to GatheredRows.
	LentRows     int `tuning:"16384,1,16384"`
	GatheredRows int `tuning:"32768,1,32768"`
}
