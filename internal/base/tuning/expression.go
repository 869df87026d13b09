package tuning

// Expression is the thresholds of the evaluator and of the scalar functions. Costs are nanoseconds a row.
type Expression struct {
	// A part of an expression from CachedCost on remembers its results, in a table of 2^CacheBits
	// entries, or more if it is very costly. Their strings and lists may take CacheBytes.
	CachedCost int `tuning:"10,1,10"`
	CacheBits  int `tuning:"12,1,12"`
	CacheBytes int `tuning:"262144,0,262144"`
	// A CASE of up to BlendedCost computes all its branches for every row.
	BlendedCost int `tuning:"16,0,100"`
	// Neither method pays in a batch of fewer than LeastRows.
	LeastRows int `tuning:"16,1,16"`
	// LongestPause is the most batches for which a faster method rests after it has failed.
	LongestPause int `tuning:"1024,0,1024"`
	// A list that is searched in SummarizedRows consecutive rows gets a Bloom filter, if it has
	// SummarizedItems, or holds strings that must be read to be compared.
	SummarizedRows  int `tuning:"4,1,4"`
	SummarizedItems int `tuning:"8,0,8"`
	// Two lists of more than SortedItems are sorted to be intersected, and so is a set of characters
	// of more than SortedBytes to be searched.
	SortedItems int `tuning:"32,0,32"`
	SortedBytes int `tuning:"64,0,64"`
	// ScannedBytes is the longest string that is read whole, to learn whether its positions are
	// offsets, or to match an anchored pattern without an automaton.
	ScannedBytes int `tuning:"256,0,256"`
	// UncheckedItems is the longest sort that does not look for an interrupt.
	UncheckedItems int `tuning:"262144,0,262144"`
}
