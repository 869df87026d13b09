package joinplan

import (
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// joinOptions are those of the call's options that apply to one join.
type joinOptions struct {
	// looksUpPins says that auto takes the join whatever its shape.
	looksUpPins   bool
	forced        bool
	algorithm     wcojop.Algorithm
	variableOrder []string
}

var algorithms = map[string]wcojop.Algorithm{"hash_trie": wcojop.HashTrie, "leapfrog": wcojop.Leapfrog}

// orderedFields returns the columns that variable_order lists.
func orderedFields(b *block.Block, names []string) []block.Field {
	return seq.Map(names, func(name string) block.Field {
		f, found := b.FieldNamed(splitName(name))
		if !found {
			fault.Raise(fault.InvalidInput, "variable_order names %q, which is not a column of %s; write it as alias.column",
				name, block.Describe(b.Select))
		}
		return f
	})
}

// splitName returns the parts of a dotted name, which may be in double quotes.
func splitName(name string) []string {
	parts, quoted := []string{""}, false
	for i := 0; i < len(name); i++ {
		c := name[i]
		switch {
		case quoted && strings.HasPrefix(name[i:], `""`):
			parts[len(parts)-1] += `"`
			i++
		case c == '"':
			quoted = !quoted
		case c == '.' && !quoted:
			parts = append(parts, "")
		case c != ' ' || quoted:
			parts[len(parts)-1] += name[i : i+1]
		}
	}
	return parts
}
