package cost

import (
	"math"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

// Costs are nanoseconds of one thread for each row. They were measured on one machine, and only
// their ratios decide. `make promise` shows where they no longer fit.

// Column is one that is read of an input.
type Column struct {
	Type *column.Type
	// Values is the number of distinct ones.
	Values float64
	// Dense says that they are integers in a short range, and so can index an array.
	Dense bool
	// Indexed says that rows are found by it.
	Indexed bool
}

// Input is a table as quiver is fed it.
type Input struct {
	// Stored rows are scanned, and Rows of them pass the filters.
	Stored, Rows float64
	Columns      []Column
	// Pinned says that quiver has its rows and indexes already.
	Pinned bool
}

// LeastFanOut is the number of rows for each value from which a key is taken to repeat.
const LeastFanOut = 1.2

// scanCost is that of a row that a filter drops.
const scanCost = 1

// cacheFactor is how much slower a random access is in a structure of so many entries than in a small one.
func cacheFactor(entries float64) float64 {
	const cached, perDecade, most = 100_000, 2, 4
	return min(1+perDecade*math.Log10(max(entries/cached, 1)), most)
}

// feedCost is that of copying inputs into quiver, and of indexing them.
func feedCost(inputs []Input) (total float64) {
	const word, repeatedBox, dictionaryLookup, newBox = 6, 20, 20, 45
	const wordsInBox = 8
	for _, input := range inputs {
		if input.Pinned {
			continue
		}
		total += input.Stored * scanCost
		for _, c := range input.Columns {
			if c.Indexed {
				total += input.Rows * indexCost(c)
			}
			if !c.Type.Boxed() {
				total += input.Rows * word
				continue
			}
			values := min(c.Values, input.Rows)
			slowdown := cacheFactor(values * wordsInBox)
			total += input.Rows*(repeatedBox+dictionaryLookup*(slowdown-1)) + values*newBox*slowdown
		}
	}
	return total
}

// indexCost is that of numbering a row's key in quiver, and of finding the row by it.
func indexCost(key Column) float64 {
	const direct, hashed = 10, 28
	if key.Dense || key.Type.Boxed() { // the feed has numbered boxes
		return direct
	}
	return hashed * cacheFactor(key.Values)
}

// buildCost is that of a row in DuckDB's hash table of so many rows.
func buildCost(rows float64, columns []Column) float64 {
	const entry, word, box = 12, 2, 6
	total := float64(entry)
	for _, c := range columns {
		if c.Type.Boxed() {
			total += box
		} else {
			total += word
		}
	}
	return total * cacheFactor(rows)
}

// groupCost is that of adding a row to one of so many groups in DuckDB.
func groupCost(groups float64) float64 {
	const single, few, many, fewGroups = 2, 10, 40, 1000
	switch {
	case groups <= 1:
		return single
	case groups <= fewGroups:
		return few
	}
	return many * cacheFactor(groups)
}
