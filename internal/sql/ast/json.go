package ast

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

// maxDepth bounds the nesting of the JSON. DuckDB's parser stops at an eighth of it by default.
const maxDepth = 8000

// ParseQuery returns the query node of the one SELECT statement in the output of
// json_serialize_sql, which is best called with skip_default := true and no other option.
func ParseQuery(serialized string) (*Node, error) {
	root, err := Decode(serialized)
	if err != nil {
		return nil, err
	}
	if root.Flag("error") {
		if root.Text("error_type") == "parser" {
			return nil, fault.New(fault.Parser, "%s", root.Text("error_message"))
		}
		if strings.Contains(root.Text("error_message"), "Only SELECT") {
			return nil, fault.New(fault.InvalidInput, "quiver takes a SELECT statement, and PIVOT only with IN")
		}
		return nil, fault.New(fault.InvalidInput, "%s", root.Text("error_message"))
	}
	statements := root.List("statements")
	if len(statements) != 1 {
		return nil, fault.New(fault.InvalidInput, "quiver takes exactly one statement, but was given %d", len(statements))
	}
	query := statements[0].Get("node")
	if !query.IsQuery() {
		return nil, fault.New(fault.InvalidInput, "quiver takes a SELECT statement")
	}
	return query, nil
}

// Statement returns what json_deserialize_sql turns into the SQL of a query node.
func Statement(query *Node) string {
	out := append(make([]byte, 0, 4096), `{"statements":[{"node":`...)
	return string(append(query.appendJSON(out), "}]}"...))
}

// Decode reads any JSON that DuckDB writes. It leaves out positions in the SQL text, which mean
// nothing once the tree is printed again.
func Decode(text string) (root *Node, err error) {
	err = fault.Catch(func() {
		d := decoder{rest: text}
		root = d.value(0)
		if d.skipSpace(); d.rest != "" {
			d.fail()
		}
	})
	return root, err
}

const blockLength = 64

// decoder cuts its strings out of the input and allocates nodes in blocks: it runs in every call.
type decoder struct {
	rest      string
	block     []Node
	keyBlock  []string
	itemBlock []*Node
	// keys and items are stacks of the members of all objects and lists that are still open.
	keys  []string
	items []*Node
}

func (d *decoder) fail() {
	fault.Raise(fault.InvalidInput, "malformed parse tree, %d bytes before its end", len(d.rest))
}

func (d *decoder) skipSpace() {
	for d.rest != "" && d.rest[0] <= ' ' {
		d.rest = d.rest[1:]
	}
}

func (d *decoder) take(c byte) bool {
	if d.skipSpace(); d.rest == "" || d.rest[0] != c {
		return false
	}
	d.rest = d.rest[1:]
	return true
}

func (d *decoder) expect(c byte) {
	if !d.take(c) {
		d.fail()
	}
}

func (d *decoder) value(depth int) *Node {
	if depth > maxDepth {
		fault.Refuse("the query is nested too deeply")
	}
	if len(d.block) == 0 {
		d.block = make([]Node, blockLength)
	}
	n := &d.block[0]
	d.block = d.block[1:]
	switch {
	case d.take('{'):
		d.members(n, '}', depth)
	case d.take('['):
		n.kind = kindList
		d.members(n, ']', depth)
	case strings.HasPrefix(d.rest, `"`):
		n.kind, n.text = kindString, d.quoted()
	default:
		n.kind, n.text = kindToken, d.token()
	}
	return n
}

func (d *decoder) members(n *Node, closer byte, depth int) {
	firstKey, firstItem := len(d.keys), len(d.items)
	for first := true; !d.take(closer); first = false {
		if !first {
			d.expect(',')
		}
		if n.kind == kindObject {
			key := d.quoted()
			d.expect(':')
			if strings.HasPrefix(key, "query_location") {
				d.token()
				continue
			}
			if slices.Contains(d.keys[firstKey:], key) {
				d.fail()
			}
			d.keys = append(d.keys, key)
		}
		item := d.value(depth + 1)
		d.items = append(d.items, item)
	}
	n.keys, n.items = carve(&d.keyBlock, d.keys[firstKey:]), carve(&d.itemBlock, d.items[firstItem:])
	d.keys, d.items = d.keys[:firstKey], d.items[:firstItem]
}

// carve returns a copy of elements in the free end of a block, which it replaces when it is full.
func carve[T any](block *[]T, elements []T) []T {
	if len(elements) > cap(*block)-len(*block) {
		*block = make([]T, 0, max(len(elements), blockLength))
	}
	first := len(*block)
	*block = append(*block, elements...)
	return slices.Clip((*block)[first:])
}

// token keeps a number as it was written, be it beyond 64 bits or NaN.
func (d *decoder) token() string {
	d.skipSpace()
	end := 0
	for end < len(d.rest) && inToken(d.rest[end]) {
		end++
	}
	if end == 0 {
		d.fail()
	}
	token := d.rest[:end]
	d.rest = d.rest[end:]
	return token
}

func inToken(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '-' || c == '+' || c == '.'
}

func (d *decoder) quoted() string {
	d.expect('"')
	escaped := false
	for i := 0; i < len(d.rest) && d.rest[i] >= ' '; i++ {
		switch d.rest[i] {
		case '\\':
			escaped = true
			i++
		case '"':
			text := d.rest[:i]
			if escaped && json.Unmarshal([]byte(`"`+text+`"`), &text) != nil {
				d.fail()
			}
			d.rest = d.rest[i+1:]
			return text
		}
	}
	d.fail()
	return ""
}

// String returns the node as JSON.
func (n *Node) String() string { return string(n.appendJSON(nil)) }

func (n *Node) appendJSON(out []byte) []byte {
	switch {
	case n == nil:
		return append(out, "null"...)
	case n.kind == kindToken:
		return append(out, n.text...)
	case n.kind == kindString:
		return appendQuoted(out, n.text)
	}
	brackets := "[]"
	if n.kind == kindObject {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, item := range n.items {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == kindObject {
			out = append(appendQuoted(out, n.keys[i]), ':')
		}
		out = item.appendJSON(out)
	}
	return append(out, brackets[1])
}

func appendQuoted(out []byte, text string) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c < ' ':
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}
