package bound

import (
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

type node = ast.Node

// Decode reads one element of "plans", printed with null, empty and default members left out.
func Decode(root *ast.Node) (*Plan, error) {
	var d decoder
	if err := fault.Catch(func() { d.plan.Root = d.operator(root) }); err != nil {
		return nil, err
	}
	return &d.plan, nil
}

type decoder struct {
	plan Plan
	// scope is the columns that the expression being decoded can read.
	scope []binding
}

// binding is how DuckDB names a column before it resolves positions. It leaves the references
// below a table function in this form.
type binding struct {
	table, column int
}

func (d *decoder) unrepeatable(reason string) {
	if d.plan.Unrepeatable == "" {
		d.plan.Unrepeatable = reason
	}
}

// wordOf returns the bits of a signed or unsigned integer, or 0 for an absent one.
func wordOf(n *node) int64 {
	if n == nil {
		return 0
	}
	if signed, err := strconv.ParseInt(n.Value(), 10, 64); err == nil {
		return signed
	}
	unsigned, err := strconv.ParseUint(n.Value(), 10, 64)
	if err != nil {
		malformed("integer")
	}
	return int64(unsigned)
}

func intOf(n *node, key string) int { return int(wordOf(n.Get(key))) }

func each[T any](n *node, key string, decode func(*node) T) []T {
	elements := n.List(key)
	if len(elements) == 0 {
		return nil
	}
	decoded := make([]T, len(elements))
	for i, element := range elements {
		decoded[i] = decode(element)
	}
	return decoded
}

func intsOf(n *node, key string) []int {
	return each(n, key, func(element *node) int { return int(wordOf(element)) })
}

func malformed(part string) { fault.Refuse("a plan with an unexpected %s", part) }
