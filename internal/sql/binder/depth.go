package binder

import (
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// maxDepth is how deeply the JSON of a query may nest. json_deserialize_sql fails the statement beyond
// 256 levels, of which the host's own wrapping of a question or a result takes some.
const maxDepth = 230

// CheckDepth returns an Unsupported error for a query that DuckDB could not read back from its tree.
func CheckDepth(query *ast.Node) error {
	if query.Depth() > maxDepth {
		return fault.Unsupported("a query that is nested too deeply, as by an expression of some 70 terms")
	}
	return nil
}
