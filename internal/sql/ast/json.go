package ast

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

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

// Statement returns what json_deserialize_sql turns into the SQL of a query node, or of each in a List.
func Statement(query *Node) string {
	queries := []*Node{query}
	if query.kind == kindList {
		queries = query.items
	}
	statements := make([]*Node, len(queries))
	for i, node := range queries {
		statements[i] = Object(Member{"node", node})
	}
	return string(Object(Member{"statements", List(statements...)}).appendJSON(make([]byte, 0, 4096)))
}

// Decode reads any JSON that DuckDB writes. It leaves out positions in the SQL text, which mean
// nothing once the tree is printed again.
func Decode(text string) (root *Node, err error) {
	err = fault.Catch(func() {
		text = quoteNonFinite(text)
		d := decoder{text: text, tokens: jsontext.NewDecoder(bytes.NewBufferString(text), jsontext.AllowDuplicateNames(true))}
		root = d.value()
		if _, err := d.tokens.ReadToken(); !errors.Is(err, io.EOF) {
			fault.Raise(fault.InvalidInput, "malformed parse tree: it goes on after its end")
		}
	})
	return root, err
}

var stringOrNonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?Infinity|NAN`)

// quoteNonFinite makes strings of the numbers that DuckDB writes although JSON has no such thing.
func quoteNonFinite(text string) string {
	if !strings.Contains(text, "Infinity") && !strings.Contains(text, "NAN") {
		return text
	}
	return stringOrNonFinite.ReplaceAllStringFunc(text, func(token string) string {
		if token[0] == '"' {
			return token
		}
		return `"` + token + `"`
	})
}

// decoder is on the path of every call, so it hardly allocates: strings are parts of the text, and nodes come in blocks.
type decoder struct {
	text   string
	tokens *jsontext.Decoder
	// keys and items are stacks of the members of all objects and lists that are still open.
	keys  []string
	items []*Node

	nodeBlock []Node
	keyBlock  []string
	itemBlock []*Node
}

// store returns a copy of some values that lies in a block.
func store[T any](block *[]T, values ...T) []T {
	const blockLength = 128
	if len(values) > cap(*block)-len(*block) {
		*block = make([]T, 0, max(blockLength, len(values)))
	}
	start := len(*block)
	*block = append(*block, values...)
	return slices.Clip((*block)[start:])
}

func checkSyntax(err error) {
	if err != nil {
		fault.Raise(fault.InvalidInput, "malformed parse tree: %s", err)
	}
}

func (d *decoder) skipBracket() {
	_, err := d.tokens.ReadToken()
	checkSyntax(err)
}

// scalar returns the content of a string, or any other token as it was written, be it beyond 64 bits.
func (d *decoder) scalar() string {
	raw, err := d.tokens.ReadValue()
	checkSyntax(err)
	end := int(d.tokens.InputOffset())
	written := d.text[end-len(raw) : end]
	switch {
	case written[0] != '"':
		return written
	case strings.IndexByte(written, '\\') < 0:
		return written[1 : len(written)-1]
	}
	content, err := jsontext.AppendUnquote(nil, written)
	checkSyntax(err)
	return string(content)
}

func (d *decoder) value() *Node {
	var n Node
	switch d.tokens.PeekKind() {
	case '{':
		n = d.members(kindObject, '}')
	case '[':
		n = d.members(kindList, ']')
	case '"':
		n = Node{kind: kindString, text: d.scalar()}
	default:
		n = Node{kind: kindToken, text: d.scalar()}
	}
	return &store(&d.nodeBlock, n)[0]
}

func (d *decoder) members(kind kind, closer jsontext.Kind) Node {
	if d.tokens.StackDepth() > maxDepth {
		fault.Refuse("the query is nested too deeply")
	}
	d.skipBracket()
	firstKey, firstItem := len(d.keys), len(d.items)
	for d.tokens.PeekKind() != closer {
		if kind == kindObject {
			key := d.scalar()
			if strings.HasPrefix(key, "query_location") {
				d.scalar()
				continue
			}
			d.keys = append(d.keys, key)
		}
		item := d.value()
		d.items = append(d.items, item)
	}
	d.skipBracket()
	n := Node{kind: kind, keys: store(&d.keyBlock, d.keys[firstKey:]...), items: store(&d.itemBlock, d.items[firstItem:]...)}
	d.keys, d.items = d.keys[:firstKey], d.items[:firstItem]
	return n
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
	out, _ = jsontext.AppendQuote(out, text) // which only fails on text that is not UTF-8, and mends it
	return out
}
