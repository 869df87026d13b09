package bound

import (
	"bytes"

	"github.com/valyala/fastjson"

	"github.com/quiver-duckdb/quiver/internal/fault"
)

type node = fastjson.Value

var parsers fastjson.ParserPool

// Decode reads one element of "plans", printed with null, empty and default members left out.
func Decode(text []byte) (*Plan, error) {
	// DuckDB writes infinities as bare words, which the parser knows by a shorter name. Neither
	// pattern can occur inside a string, where the quotes would be escaped.
	if bytes.Contains(text, []byte("Infinity")) {
		text = bytes.ReplaceAll(text, []byte(`"value":Infinity`), []byte(`"value":inf`))
		text = bytes.ReplaceAll(text, []byte(`"value":-Infinity`), []byte(`"value":-inf`))
	}
	parser := parsers.Get()
	defer parsers.Put(parser)
	root, err := parser.ParseBytes(text)
	if err != nil {
		return nil, fault.Unsupported("a plan that is malformed or nested too deeply")
	}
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

func textOf(n *node, path ...string) string { return string(n.GetStringBytes(path...)) }

func each[T any](n *node, key string, decode func(*node) T) []T {
	elements := n.GetArray(key)
	if len(elements) == 0 {
		return nil
	}
	decoded := make([]T, len(elements))
	for i, element := range elements {
		decoded[i] = decode(element)
	}
	return decoded
}

func textsOf(n *node, key string) []string {
	return each(n, key, func(element *node) string { return textOf(element) })
}

func intsOf(n *node, key string) []int {
	return each(n, key, func(element *node) int { return element.GetInt() })
}

func malformed(part string) {
	fault.Check(fault.Unsupported("a plan with an unexpected %s", part))
}
