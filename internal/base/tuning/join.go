package tuning

// Join is the thresholds of the join operator.
type Join struct {
	// Pruning drops the rows whose ids another relation lacks.
	Pruning Choice
	// Condensing merges the rows of a relation that agree in all that is read of them.
	Condensing Choice
	// Caching remembers the counts below a variable, and Scattering computes them for all its ids at once.
	Caching, Scattering Choice

	// ComparingRows tests a comparison on rows, instead of binding its sides as variables.
	ComparingRows Choice
	// BinarySteps joins some relations one at a time, instead of all in one multiway join.
	BinarySteps Choice
	// Seeking searches sorted rows for a band, and LooseLimits also for limits on other columns.
	Seeking, LooseLimits Choice
	// LinearLimits searches by a threshold where a limit has one, instead of evaluating its test.
	LinearLimits Choice
	// SummingRanges sums a relation over the band of each row of another.
	SummingRanges Choice
	// SortedScan orders the first relation of a binary plan by a column that is grouped by.
	SortedScan Choice

	// WorkBudget is about how many ids a thread reads before it pauses: a millisecond of work.
	WorkBudget int `tuning:"2097152,1,2097152"`
	// TaskNanos is the least work that is worth handing to a thread.
	TaskNanos int `tuning:"30000,1,30000"`
	// PartsPerThread says how finely a heavy key is split: each thread could do so many such parts
	// in the time of the whole join.
	PartsPerThread int `tuning:"8,1,64"`
	// LocalIDs bounds the arrays by id that threads keep for themselves: one such array has at most
	// so many elements over all threads. A larger domain is searched or hashed instead.
	LocalIDs int `tuning:"16777216,1,16777216"`

	// LazyFactor chooses hash tries if building sorted ones would take so many times longer than the probes.
	LazyFactor int `tuning:"16,0,16"`
	// FewRootsFactor starts an intersection with the roots of the tries if the nodes have so many times more ids.
	FewRootsFactor int `tuning:"8,0,8"`
	// In the time of one search, ScansPerSearch ids can be scanned, or MarksPerSearch marked and cleared.
	ScansPerSearch int `tuning:"64,1,64"`
	MarksPerSearch int `tuning:"16,0,16"`
	// ClearsPerErase is how many counts can be cleared in bulk in the time that it takes to erase one.
	ClearsPerErase int `tuning:"16,0,16"`
	// A node gets a bitset if it has HubIDs ids. All those of a trie have at most HubWords words.
	HubIDs   int `tuning:"32,1,32"`
	HubWords int `tuning:"2097152,8,2097152"`
	// ScannedIDs is the size up to which a node of a hash trie is scanned, and has no buckets.
	ScannedIDs int `tuning:"16,1,16"`
	// CachedIDs is the size of a level of a sorted trie beyond which its nodes are prefetched.
	CachedIDs int `tuning:"2097152,1,2097152"`

	// SpareBits is how many more bits of a band's rows are sorted by radix than it takes to number them.
	SpareBits int `tuning:"13,0,13"`

	// PartialGroups is how many groups a thread gathers, if they need not be complete.
	PartialGroups int `tuning:"131072,1,131072"`
	// LocalGroups is how many groups all threads together add up by themselves, before they share them.
	LocalGroups int `tuning:"4194304,1,4194304"`
	// A thread selects the top groups among those that it holds once it has SelectedGroups, and hands
	// them out if HeldGroups are left.
	SelectedGroups int `tuning:"4096,1,4096"`
	HeldGroups     int `tuning:"262144,1,262144"`
	// BoundaryTuples is how many tuples a thread groups before it hands out the groups that are complete.
	BoundaryTuples int `tuning:"2048,1,2048"`
}

// LocalIDsPerThread returns the longest array by id that each of so many threads may have.
func (j *Join) LocalIDsPerThread(threads int) int { return max(j.LocalIDs/threads, 1) }
