package joinplan

import (
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/estimate"
)

const (
	// estimateMargin allows for the error in the estimate of a subquery.
	estimateMargin = 2
	// bytesPerValue is the least that a fed value takes, with its share of an index.
	bytesPerValue = 16
)

// checkMemory refuses a join whose feeds clearly exceed the budget: DuckDB can spill.
func (j *join) checkMemory() {
	const tooLarge = "its inputs do not fit in quiver_memory_limit"
	room := j.resolver.Host.MemoryLimit()
	var asked []estimate.Verdict
	for _, f := range j.feeds {
		r, rowBytes := f.relations[0], int64(bytesPerValue*max(len(f.columns), 1))
		switch count, known := j.estimates.Rows(r.table)(); {
		case !known:
			asked = append(asked, j.estimates.Exceeds(j.scan(r), room/rowBytes*estimateMargin))
		case count <= room/rowBytes:
			if len(r.filters) == 0 {
				room -= count * rowBytes
			}
		case len(r.filters) == 0:
			fault.Refuse(tooLarge)
		default:
			asked = append(asked, j.estimates.Exceeds(j.scan(r), room/rowBytes))
		}
	}
	for _, verdict := range asked {
		if exceeds, _ := verdict(); exceeds {
			fault.Refuse(tooLarge)
		}
	}
}
