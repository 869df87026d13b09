package joinplan

import (
	"regexp"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// expandStars returns a select list with its stars and COLUMNS spelled out.
func expandStars(list []*ast.Node, names *scope) []*ast.Node {
	var expanded []*ast.Node
	for _, item := range list {
		item = item.Rewrite(func(n *ast.Node) *ast.Node { return unpack(n, names) })
		star := firstStar(item)
		switch {
		case star == nil:
			expanded = append(expanded, item)
		case star == item && item.Alias() == "":
			expanded = append(expanded, starColumns(star, names)...)
		case star.Flag("columns") && item.Alias() == "":
			for _, picked := range starColumns(star, names) {
				each := item.Rewrite(func(n *ast.Node) *ast.Node {
					if n.Equal(star) {
						return picked.As("")
					}
					return keepSubquery(n)
				})
				expanded = append(expanded, each.As(picked.Alias()))
			}
		default:
			fault.Refuse("this form of * or COLUMNS")
		}
	}
	return expanded
}

func keepSubquery(n *ast.Node) *ast.Node {
	if n.IsQuery() {
		return n
	}
	return nil
}

// unpack spells out the arguments that a function takes through *COLUMNS(...).
func unpack(n *ast.Node, names *scope) *ast.Node {
	unpacked := func(argument *ast.Node) *ast.Node {
		if children := argument.List("children"); argument.Type() == "OPERATOR_UNPACK" && children[0].Class() == ast.ClassStar {
			return children[0]
		}
		return nil
	}
	arguments := n.Arguments()
	if !slices.ContainsFunc(arguments, func(argument *ast.Node) bool { return unpacked(argument) != nil }) {
		return keepSubquery(n)
	}
	if takesColumnNames(n) || slices.ContainsFunc(arguments, func(argument *ast.Node) bool { return argument.Alias() != "" }) {
		fault.Refuse("*COLUMNS among arguments that have names")
	}
	var spelled []*ast.Node
	for _, argument := range arguments {
		if star := unpacked(argument); star != nil {
			spelled = append(spelled, starColumns(star, names)...)
		} else {
			spelled = append(spelled, argument)
		}
	}
	return n.WithArguments(spelled...)
}

func firstStar(expression *ast.Node) (star *ast.Node) {
	expression.Walk(func(n *ast.Node) bool {
		if n.Type() == "OPERATOR_UNPACK" {
			fault.Refuse("this form of *COLUMNS")
		}
		if star == nil && n.Class() == ast.ClassStar {
			star = n
		}
		return star == nil && !n.IsQuery()
	})
	return star
}

// starColumns returns the expressions that a star stands for, each with its name as its alias.
func starColumns(star *ast.Node, names *scope) []*ast.Node {
	entries := names.star
	if table := star.Text("relation_name"); table != "" {
		if entries = names.ofTable(table); entries == nil {
			fault.Refuse("%s.* where %[1]s is not a table", table)
		}
	}
	matches := columnPattern(star.Get("expr"))
	var columns []*ast.Node
	var replaced []string
	for _, e := range entries {
		named := func(column *ast.Node) bool {
			table := column.Text("table")
			if table != "" && len(names.star) < len(names.entries) {
				fault.Refuse("a qualified name in EXCLUDE or RENAME, together with USING")
			}
			return ast.SameName(column.Text("column"), e.name) && (table == "" || ast.SameName(table, e.table))
		}
		if !matches(e.name) || containsName(star.Texts("exclude_list"), e.name) ||
			slices.ContainsFunc(star.List("qualified_exclude_list"), named) {
			continue
		}
		picked := names.reference(e).As(e.name)
		for _, replacement := range star.List("replace_list") {
			if key := replacement.Text("key"); ast.SameName(key, e.name) {
				if containsName(replaced, key) {
					fault.Refuse("REPLACE of the ambiguous column %q", key)
				}
				picked, replaced = replacement.Get("value").As(key), append(replaced, key)
			}
		}
		for _, renaming := range star.List("rename_list") {
			if named(renaming.Get("key")) {
				picked = picked.As(renaming.Text("value"))
			}
		}
		columns = append(columns, picked)
	}
	return columns
}

// columnPattern returns the test of COLUMNS('pattern'). Go and DuckDB both use RE2's syntax.
func columnPattern(expression *ast.Node) func(string) bool {
	if expression == nil {
		return func(string) bool { return true }
	}
	literal := expression.Get("literal")
	pattern, err := regexp.Compile(literal.Text("text"))
	if literal.Text("kind") != "STRING" || err != nil {
		fault.Refuse("COLUMNS with anything but * or a pattern")
	}
	return pattern.MatchString
}
