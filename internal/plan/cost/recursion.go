package cost

import (
	"math"
	"slices"
)

// Both engines index the tables of a step once. quiver is then the faster for each row and each epoch, so
// it loses only where its copy of the tables costs more than DuckDB's, and the recursion reads little of them.

// Recursion describes a recursive CTE.
type Recursion struct {
	// Anchor is the number of rows from which it starts.
	Anchor float64
	// Epochs is the limit that the step sets on them, or 0.
	Epochs float64
	// Tables are those that the step reads, and Later those that only the query over the result does.
	Tables, Later []Lookup
	// VisitsOnce says that no row of a table is found twice from one start, as in a tree.
	VisitsOnce bool
	// Boxes is the number of strings and lists in a row of the result.
	Boxes int
}

// Lookup is a table, and the number of its rows that one row finds.
type Lookup struct {
	Input
	FanOut float64
}

// Compare decides which engine runs a recursion.
func (r *Recursion) Compare(m Machine) Comparison {
	const (
		// Those of DuckDB, for a row of the result and for each box in it, and quiver's share of them.
		row, box, quiverRatio = 100, 100, 0.4
		// epoch is DuckDB's, and retained is what its hash tables cost more in a recursion.
		epoch, retained = 20_000, 1.25
		// A later table is scanned, and those of its rows that are found are aggregated.
		probe, pair = 12, 25
	)
	rows, epochs := r.size()
	work := rows * (row + box*float64(r.Boxes))
	duckDB := epochs * epoch
	var inputs []Input
	for _, table := range r.Tables {
		duckDB += table.Stored*scanCost + table.Rows*retained*buildCost(table.Rows, table.Columns)
		inputs = append(inputs, table.Input)
	}
	for _, table := range r.Later {
		duckDB += table.Stored*scanCost + min(rows*table.FanOut, table.Rows)*probe
		work += rows * table.FanOut * pair
		inputs = append(inputs, table.Input)
	}
	c := m.compare(recursionStart, feedCost(inputs)+quiverRatio*work, duckDB+work, inputs)
	switch {
	case c.Take:
		c.Reason = "its rows and epochs cost less than in DuckDB"
	case c.keepsPromise() || r.mayBranchUnseen() && c.Quiver <= c.DuckDB+smallStake:
		c.Take, c.Reason = true, "it gains if it is long, and little is lost if it is not"
	default:
		c.Reason = "it visits about " + formatRows(rows) + " rows, so " + costlyInputs(inputs)
	}
	return m.overridden(c)
}

// mayBranchUnseen reports whether many rows start to follow a key of strings. DuckDB counts those in a sample,
// where one that repeats a few times looks unique.
func (r *Recursion) mayBranchUnseen() bool {
	const manyRows = 100
	isBoxedKey := func(c Column) bool { return c.Indexed && c.Type.Boxed() }
	return r.Anchor >= manyRows && slices.ContainsFunc(r.Tables, func(table Lookup) bool { return slices.ContainsFunc(table.Columns, isBoxedKey) })
}

// size estimates the rows that all epochs make together, and the number of those.
func (r *Recursion) size() (rows, epochs float64) {
	const usualEpochs, usualVisits, skew = 16, 8, 2
	fanOut, largest := 1.0, r.Anchor
	for _, table := range r.Tables {
		fanOut, largest = fanOut*max(table.FanOut, 1), max(largest, table.Rows)
	}
	epochs = r.Epochs
	if epochs == 0 {
		epochs = usualEpochs
	}
	if !slices.ContainsFunc(r.Tables, func(table Lookup) bool { return table.FanOut > LeastFanOut }) {
		return r.Anchor * epochs, epochs
	}
	most := usualVisits * largest
	if r.VisitsOnce && r.Anchor < largest/2 {
		most = largest
	}
	return min(r.Anchor*math.Pow(skew*fanOut, epochs), most), epochs
}
