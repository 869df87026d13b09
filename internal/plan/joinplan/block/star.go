package block

import (
	"regexp"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// ExpandStars returns a select list with its stars and COLUMNS spelled out.
func (s *Scope) ExpandStars(list []*ast.Node) []*ast.Node {
	var expanded []*ast.Node
	for _, item := range list {
		item = item.Rewrite(s.unpack)
		star := firstStar(item)
		switch {
		case star == nil:
			expanded = append(expanded, item)
		case star == item && item.Alias() == "":
			expanded = append(expanded, s.starColumns(star)...)
		case star.IsColumns() && item.Alias() == "":
			for _, picked := range s.starColumns(star) {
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
func (s *Scope) unpack(n *ast.Node) *ast.Node {
	isUnpacked := func(argument *ast.Node) bool { return argument.Type() == ast.Unpack && isStar(argument.Children()[0]) }
	arguments := n.Arguments()
	if !slices.ContainsFunc(arguments, isUnpacked) {
		return keepSubquery(n)
	}
	if takesColumnNames(n) || slices.ContainsFunc(arguments, func(argument *ast.Node) bool { return argument.Alias() != "" }) {
		fault.Refuse("*COLUMNS among arguments that have names")
	}
	var spelled []*ast.Node
	for _, argument := range arguments {
		if isUnpacked(argument) {
			spelled = append(spelled, s.starColumns(argument.Children()[0])...)
		} else {
			spelled = append(spelled, argument)
		}
	}
	return n.WithArguments(spelled...)
}

func firstStar(expression *ast.Node) (star *ast.Node) {
	expression.Walk(func(n *ast.Node) bool {
		if n.Type() == ast.Unpack {
			fault.Refuse("this form of *COLUMNS")
		}
		if star == nil && isStar(n) {
			star = n
		}
		return star == nil && !n.IsQuery()
	})
	return star
}

// starColumns returns the expressions that a star stands for, each with its name as its alias.
func (s *Scope) starColumns(star *ast.Node) []*ast.Node {
	entries := s.star
	if table := star.StarTable(); table != "" {
		entries = s.ofTable(table)
		if entries == nil {
			fault.Refuse("%s.* where %[1]s is not a table", table)
		}
	}
	matches := columnPattern(star.StarPattern())
	var columns []*ast.Node
	var replaced []string
	for _, e := range entries {
		named := func(name ast.ColumnName) bool {
			if name.Table != "" && len(s.star) < len(s.entries) {
				fault.Refuse("a qualified name in EXCLUDE or RENAME, together with USING")
			}
			return ast.SameName(name.Column, e.name) && (name.Table == "" || ast.SameName(name.Table, e.table))
		}
		if !matches(e.name) || slices.ContainsFunc(star.Excluded(), named) {
			continue
		}
		picked := s.Reference(e).As(e.name)
		for _, replacement := range star.Replacements() {
			if !ast.SameName(replacement.Column, e.name) {
				continue
			}
			if containsName(replaced, replacement.Column) {
				fault.Refuse("REPLACE of the ambiguous column %q", replacement.Column)
			}
			picked = replacement.Value.As(replacement.Column)
			replaced = append(replaced, replacement.Column)
		}
		for _, renaming := range star.Renamings() {
			if named(renaming.From) {
				picked = picked.As(renaming.To)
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
	text, isString := expression.StringValue()
	pattern, err := regexp.Compile(text)
	if !isString || err != nil {
		fault.Refuse("COLUMNS with anything but * or a pattern")
	}
	return pattern.MatchString
}
