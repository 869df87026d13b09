// Package block reads a SELECT as a query block: a flat list of relations and conditions, with
// every column resolved to the relation that it belongs to.
//
//	query.go        the SELECT nodes of one query, and what takes their places
//	from.go         FROM and ON; inline.go merges simple subqueries into the block
//	where.go        WHERE; membership.go turns EXISTS and IN into semi and anti joins
//	outer.go        LEFT JOINs that are inner or anti joins in effect
//	scope.go        name resolution; star.go expands * and COLUMNS
//	upper.go        the rest of the SELECT, which stays SQL; names.go keeps its column names
//
// A resolved expression names each column by its relation's generated alias, so it is valid SQL
// wherever the relations stand under those aliases.
package block

import (
	"slices"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// relationPrefix, with a number, is the alias of a relation in generated SQL.
const relationPrefix = "quiver_relation_"

// Block is the FROM and WHERE of one SELECT.
type Block struct {
	*Query
	Select    *ast.Node
	Scope     *Scope
	Relations []*Relation
	// Conditions must hold of every row. Those of an outer, semi or anti join are in Relation.On.
	Conditions []*Condition
	// Unresolved are the conjuncts of WHERE that stay there as they were written.
	Unresolved []*ast.Node

	// merged are the SELECT nodes of the subqueries that have become part of the block.
	merged []*ast.Node
}

// Relation is one use of a table, view, CTE or subquery.
type Relation struct {
	// Name is the user's, for messages.
	Name    string
	Table   *ast.Node
	RowType *binder.RowType
	Role    wcojop.Role
	// On holds the join conditions of a relation that is not inner.
	On []*Condition
	// Lateral says that its ON reads a table from outside its own join.
	Lateral bool

	index int
	// computed are further columns, after those of RowType.
	computed []Value
}

// Condition is a resolved conjunct.
type Condition struct {
	Node *ast.Node
	// Outermost says that it was written in the block's own WHERE.
	Outermost bool
	// HasSubquery says that it compares a field with an uncorrelated subquery, in a way that cannot fail.
	HasSubquery bool
}

// Alias returns the name of the relation in resolved expressions.
func (r *Relation) Alias() string { return relationPrefix + strconv.Itoa(r.index) }

// IsInner reports whether the relation is joined by an inner join.
func (r *Relation) IsInner() bool { return r.Role == wcojop.Inner }

// Multiplies reports whether several matches in the relation give several rows of the join.
func (r *Relation) Multiplies() bool { return r.IsInner() || r.Role == wcojop.Optional }

// JoinType returns how SQL joins the relation to those before it.
func (r *Relation) JoinType() ast.JoinType {
	return [...]ast.JoinType{
		wcojop.Inner: ast.JoinInner, wcojop.Optional: ast.JoinLeft, wcojop.Semi: ast.JoinSemi, wcojop.Anti: ast.JoinAnti,
	}[r.Role]
}

// InnerRelations returns those that inner joins connect. There is at least one.
func (b *Block) InnerRelations() []*Relation { return seq.Filter(b.Relations, (*Relation).IsInner) }

// AllConditions returns those of the block, and then those of each relation's ON.
func (b *Block) AllConditions() []*Condition {
	conditions := slices.Clone(b.Conditions)
	for _, r := range b.Relations {
		conditions = append(conditions, r.On...)
	}
	return conditions
}

// Source returns the table of a relation under its Alias.
func (b *Block) Source(r *Relation) *ast.Node { return b.Rewritten(r.Table).As(r.Alias()) }

// addRelation returns the scope of a table reference that is read as a whole.
func (b *Block) addRelation(table *ast.Node, role wcojop.Role) (*Relation, *Scope) {
	if len(b.Relations) == wcojop.MaxAtoms {
		fault.Refuse("a join of more than %d tables", wcojop.MaxAtoms)
	}
	rowType, err := b.Resolver.RowType(table)()
	fault.Check(err)
	r := &Relation{index: len(b.Relations), Name: resolve.Alias(table), Table: table, RowType: rowType, Role: role}
	entries := make([]*Entry, len(rowType.Columns))
	for i, c := range rowType.Columns {
		entries[i] = &Entry{r.Name, c.Name, Field{r, i}}
	}
	if r.Name == "" {
		r.Name = "subquery " + strconv.Itoa(r.index+1)
	}
	b.Relations = append(b.Relations, r)
	return r, tableScope(entries)
}

// AddComputed makes a value a further column of its relation, and returns an entry for it that only
// Scope.Reference reaches.
func (b *Block) AddComputed(v Value) *Entry {
	r := v.Relation
	field := Field{r, len(r.RowType.Columns) + seq.AddFunc(&r.computed, v, v.Same)}
	b.Scope.entries = slices.Clip(b.Scope.entries)
	at := seq.AddFunc(&b.Scope.entries, &Entry{name: computedName, Field: field}, func(e *Entry) bool { return e.Field == field })
	return b.Scope.entries[at]
}
