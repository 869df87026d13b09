// Package ast is DuckDB's own parse tree, as json_serialize_sql gives it and json_deserialize_sql
// takes it back.
package ast

// Node is a value in the tree: a query, a table reference, an expression, or a part of one.
type Node struct{}
