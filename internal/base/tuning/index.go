package tuning

// Index is the thresholds of hash tables and sets.
type Index struct {
	// Hashing, if Always, hashes and compares keys even where they are dense enough to address an array.
	Hashing Choice
	// CollidingKeys gives all keys one hash in a table that is built for fewer keys than this. It lets
	// tests prove that no false match counts.
	CollidingKeys int `tuning:"0,0,500"`
	// A table is an array while that has at most ArrayCells cells, or ArrayCellsPerKey for each key.
	ArrayCells       int `tuning:"131072,1,131072"`
	ArrayCellsPerKey int `tuning:"24,1,64"`
	// A set is a bitmap while that has at most BitmapBits bits, or BitmapBitsPerKey for each key.
	BitmapBits       int `tuning:"8388608,1,8388608"`
	BitmapBitsPerKey int `tuning:"256,1,1024"`
	// PartitionedSetRows is how many rows threads add to a hashed set in turn before it is partitioned.
	PartitionedSetRows int `tuning:"32768,1,32768"`
	// SharedBitmapBits is the largest bitmap that such a set becomes instead.
	SharedBitmapBits int `tuning:"67108864,1,67108864"`
	// DenseSpan is the widest range of keys that counts as dense however few the rows are.
	DenseSpan int `tuning:"4096,1,65536"`
	// CachedWords is the size of a hash table beyond which its lookups prefetch.
	CachedWords int `tuning:"65536,1,65536"`
	// CachedGroups is the number of groups beyond which an index sorts its rows in two passes.
	CachedGroups int `tuning:"262144,2,262144"`
	// ScansPerLookup is how many rows of a pin can be read in the time that it takes to look one up.
	ScansPerLookup int `tuning:"8,1,8"`
	// BulkRows is the first piece of a bulk insertion, after which it may look keys up in parallel.
	BulkRows int `tuning:"16384,1,65536"`
}
