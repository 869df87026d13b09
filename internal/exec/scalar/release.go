package scalar

import (
	"slices"
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

// firstRelease says that the host is DuckDB 2.0.0, whose successor mended a few functions. The
// kernels follow the host where people use the function, and leave the others to it.
var firstRelease atomic.Bool

// FollowRelease sets the version of DuckDB, such as "v2.0.0", whose results the kernels give. By
// default that is the latest.
func FollowRelease(version string) { firstRelease.Store(version == "v2.0.0") }

func differsInHost(s *Signature) bool {
	return firstRelease.Load() && (slices.Contains([]string{"levenshtein", "editdist3"}, s.Name) || s.Name == "bit_count" && s.Args[0].Boxed())
}

// wideToDouble rounds each half and then their sum if the host does.
func wideToDouble(n wide.Int) float64 {
	switch {
	case !firstRelease.Load():
		return n.Float()
	case n.High == -1:
		return -float64(^n.Low) - 1
	}
	return float64(n.Low) + float64(n.High)*(1<<64)
}
