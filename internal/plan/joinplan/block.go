package joinplan

import (
	"slices"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// relationPrefix, with a number, is the alias of a relation in generated SQL.
const relationPrefix = "quiver_relation_"

// block is the FROM and WHERE of one SELECT, flattened into relations and conditions.
//
// A resolved expression names each column by its relation's generated alias, so it is valid SQL
// wherever the relations stand under those aliases.
type block struct {
	*planner
	node      *ast.Node
	scope     *scope
	relations []*relation
	// conditions must hold of every row. Those that attach a relation of another role are its own.
	conditions []*condition
	// unresolved are the conjuncts of WHERE that stay there as they were written.
	unresolved []*ast.Node
	// bodies are the SELECT nodes whose joins have become part of this one.
	bodies []*ast.Node
}

// relation is one use of a table, view, CTE or subquery.
type relation struct {
	index int
	// name is the user's, for messages.
	name    string
	table   *ast.Node
	rowType *binder.RowType
	role    wcojop.Role
	on      []*condition
	// deferred says that DuckDB joins the relation to the operator's result, as its conditions are
	// beyond what an atom can have.
	deferred bool
	// lateral says that its ON condition reads a table from outside its own join.
	lateral bool
	// filters select the rows that are fed.
	filters []value
}

// condition is a resolved conjunct.
type condition struct {
	node *ast.Node
	// outermost says that it was written in the block's own WHERE.
	outermost bool
	// hasSubquery says that it compares a field with a closed subquery, in a way that cannot fail.
	hasSubquery bool

	// Binding finds out the rest. A link compares a value of one relation with one of another.
	volatile bool
	fallible bool
	link     *link
	filter   *value
	formula  formula
}

// link is a comparison in which both sides have been brought to one type without a collation.
type link struct {
	comparison  string
	left, right value
}

func (l *link) equates() bool { return isEquality(l.comparison) }

func (r *relation) alias() string { return relationPrefix + strconv.Itoa(r.index) }

func (r *relation) inner() bool { return r.role == wcojop.Inner }

// required reports whether a row of the join needs a match in the relation.
func (r *relation) required() bool { return r.role.Required() }

func (b *block) allConditions() []*condition {
	conditions := slices.Clone(b.conditions)
	for _, r := range b.relations {
		conditions = append(conditions, r.on...)
	}
	return conditions
}

// atoms returns the relations that the operator joins.
func (b *block) atoms() []*relation {
	return filter(b.relations, func(r *relation) bool { return !r.deferred })
}

func (b *block) innerRelations() []*relation { return filter(b.relations, (*relation).inner) }

// factors returns the atoms that can multiply the rows of the join.
func (b *block) factors() []*relation {
	return filter(b.atoms(), func(r *relation) bool { return r.inner() || r.role == wcojop.Optional })
}

// addRelation returns the scope of a table reference that is read as a whole.
func (b *block) addRelation(table *ast.Node, role wcojop.Role) (*relation, *scope) {
	if len(b.relations) == wcojop.MaxAtoms {
		fault.Refuse("a join of more than %d tables", wcojop.MaxAtoms)
	}
	rowType, err := b.resolver.RowType(table)()
	fault.Check(err)
	r := &relation{index: len(b.relations), name: resolve.Alias(table), table: table, rowType: rowType, role: role}
	entries := make([]*entry, len(rowType.Columns))
	for i, c := range rowType.Columns {
		entries[i] = &entry{r.name, c.Name, field{r, i}}
	}
	if r.name == "" {
		r.name = "subquery " + strconv.Itoa(r.index+1)
	}
	b.relations = append(b.relations, r)
	return r, tableScope(entries)
}

// refuse gives up on a join, and names the construct in the way.
