package ast

// Columns returns COLUMNS(*), which is also how DuckDB parses the ALL of ORDER BY ALL.
func Columns() *Node { return Star().With("columns", Flag(true)) }

// IsColumns reports whether a star is written COLUMNS(...).
func (n *Node) IsColumns() bool { return n.Flag("columns") }

// StarTable returns the table of table.*, or "".
func (n *Node) StarTable() string { return n.Text("relation_name") }

// StarPattern returns the argument of COLUMNS, unless that is a star.
func (n *Node) StarPattern() *Node { return n.Get("expr") }

// ColumnName names a column in the EXCLUDE or RENAME of a star. Table is "" if it is not qualified.
type ColumnName struct{ Table, Column string }

func columnName(n *Node) ColumnName { return ColumnName{n.Text("table"), n.Text("column")} }

// Excluded returns the columns in the EXCLUDE of a star.
func (n *Node) Excluded() []ColumnName {
	var names []ColumnName
	for _, name := range n.Texts("exclude_list") {
		names = append(names, ColumnName{Column: name})
	}
	for _, qualified := range n.List("qualified_exclude_list") {
		names = append(names, columnName(qualified))
	}
	return names
}

// Replacement is an item in the REPLACE of a star.
type Replacement struct {
	Column string
	Value  *Node
}

// Replacements returns the REPLACE of a star.
func (n *Node) Replacements() []Replacement {
	var replacements []Replacement
	for _, item := range n.List("replace_list") {
		replacements = append(replacements, Replacement{item.Text("key"), item.Get("value")})
	}
	return replacements
}

// Renaming is an item in the RENAME of a star.
type Renaming struct {
	From ColumnName
	To   string
}

// Renamings returns the RENAME of a star.
func (n *Node) Renamings() []Renaming {
	var renamings []Renaming
	for _, item := range n.List("rename_list") {
		renamings = append(renamings, Renaming{columnName(item.Get("key")), item.Text("value")})
	}
	return renamings
}
