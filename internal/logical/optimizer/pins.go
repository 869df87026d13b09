package optimizer

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// A pin keeps its indexes from one query to the next, but only on its own columns and for all its rows. So a
// join looks up the pin as it is, and tests the other conditions on the matches.

// scanOfPin returns the scan of a pin, and its filters, if n is no more than that.
func scanOfPin(n algebra.Node) (*algebra.Scan, []*expr.Expr) {
	scan, filters := filteredScan(n)
	if scan == nil || algebra.PinnedScan(scan) == nil {
		return nil, nil
	}
	return scan, filters
}

// probesPin reports whether an index of a pin can serve the right side of an equality.
func (eq equality) probesPin() bool {
	return eq.right.Kind == expr.Column && pin.Indexable(eq.right.Type)
}

// scansWholePin reports whether a member is a pin of which a chain that started with it would read every row.
func (r *region) scansWholePin(m *member) bool {
	scan, filters := scanOfPin(m.node)
	restricts := func(found pin.Restriction) bool { return m.columns.Has(found.Column) }
	return scan != nil && !slices.ContainsFunc(pin.Restrictions(expr.AllOf(slices.Concat(filters, r.conditions)...)), restricts)
}
