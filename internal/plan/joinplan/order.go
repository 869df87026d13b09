package joinplan

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// orderedFields returns the columns that variable_order lists.
func (b *block) orderedFields() []field {
	fields := make([]field, len(b.call.VariableOrder))
	for i, name := range b.call.VariableOrder {
		var ok bool
		if fields[i], ok = b.fieldNamed(splitName(name)); !ok {
			fault.Raise(fault.InvalidInput, "variable_order names %q, which is not a column of %s; write it as alias.column", name, b.describe(b.node))
		}
	}
	return fields
}

// setOrder makes the operator bind the variables of some fields first. A field that nothing
// compares is no variable, and needs no place.
func (j *join) setOrder(fields []field) {
	for _, f := range fields {
		for _, t := range j.termsOf(f.relation) {
			if t.node.Contains(f.reference().Equal) && !slices.Contains(j.query.Order, t.variable) {
				j.query.Order = append(j.query.Order, t.variable)
			}
		}
	}
}

// fieldNamed also finds the columns of tables that are in a subquery, which the scope does not hold.
func (b *block) fieldNamed(path []string) (field, bool) {
	if e := b.scope.plain(ast.Column(path...)); e != nil {
		return e.field, true
	}
	for _, r := range b.relations {
		if len(path) == 2 && ast.SameName(r.name, path[0]) {
			if at := slices.IndexFunc(r.rowType.Columns, columnNamed(path[1])); at >= 0 {
				return field{r, at}, true
			}
		}
	}
	return field{}, false
}

// splitName returns the parts of a dotted name, which may be in double quotes.
func splitName(name string) []string {
	parts, quoted := []string{""}, false
	for i := 0; i < len(name); i++ {
		switch c := name[i]; {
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
