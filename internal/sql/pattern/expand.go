package pattern

import (
	"fmt"
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// Asker is the part of binder.Host that tells the columns of a table.
type Asker interface {
	Ask(questions ...binder.Question) []binder.Answer
}

// Expand returns call with the join that the pattern stands for as its Query, and with the
// pattern's variables in its VariableOrder replaced by their columns.
func Expand(host Asker, text string, call binder.Call) (binder.Call, error) {
	err := fault.Catch(func() {
		e := newExpansion(text)
		call.Query = e.query(host)
		call.VariableOrder = slices.Clone(call.VariableOrder)
		for index, name := range call.VariableOrder {
			if column := e.variables[ast.Fold(name)]; column != nil {
				call.VariableOrder[index] = strings.Join(column.Path(), ".")
			}
		}
	})
	return call, err
}

type expansion struct {
	pattern
	// variables gives the first column that each variable stands for, by its folded name.
	variables  map[string]*ast.Node
	selectList []*ast.Node
}

func newExpansion(text string) *expansion {
	return &expansion{pattern: parse(text), variables: map[string]*ast.Node{}}
}

func (e *expansion) query(host Asker) *ast.Node {
	rowTypes := e.rowTypes(host)
	var from *ast.Node
	var conditions []*ast.Node
	for index, a := range e.atoms {
		if a.negated {
			continue
		}
		table, matches := e.match(index, rowTypes[index])
		if from != nil {
			table = ast.Join(ast.JoinInner, from, table, nil)
		}
		from, conditions = table, append(conditions, matches...)
	}
	for index, a := range e.atoms {
		if a.negated {
			table, matches := e.match(index, rowTypes[index])
			conditions = append(conditions, ast.Operator(ast.Not, ast.Exists(ast.Select(table, ast.Integer(1)).WithWhere(matches...))))
		}
	}
	for _, c := range e.comparisons {
		conditions = append(conditions, e.compare(c))
	}
	if len(e.selectList) == 0 {
		e.fail(fault.Binder, 0, "the pattern has no variable to return")
	}
	return ast.Select(from, e.selectList...).WithWhere(conditions...)
}

// rowTypes returns the columns of each atom's table, and asks once for each name.
func (e *expansion) rowTypes(host Asker) []*binder.RowType {
	var tables [][]string
	var questions []binder.Question
	asked := make([]int, len(e.atoms))
	for index, a := range e.atoms {
		asked[index] = slices.IndexFunc(tables, func(table []string) bool { return slices.Equal(table, a.table) })
		if asked[index] < 0 {
			asked[index], tables = len(tables), append(tables, a.table)
			questions = append(questions, binder.Question{Kind: binder.RowTypeInPlace, Query: ast.Select(ast.Table(a.table...), ast.Star())})
		}
	}
	if len(questions) == 0 {
		return nil
	}
	answers := host.Ask(questions...)
	rowTypes := make([]*binder.RowType, len(e.atoms))
	for index := range rowTypes {
		rowTypes[index] = answers[asked[index]].RowType
	}
	return rowTypes
}

// match returns an atom's table and the conditions on its columns, and binds its new variables.
func (e *expansion) match(index int, rowType *binder.RowType) (table *ast.Node, conditions []*ast.Node) {
	a := e.atoms[index]
	name := a.table[len(a.table)-1]
	if width := len(rowType.Columns); len(a.terms) > width {
		e.fail(fault.Binder, a.terms[width].offset, "%s has no column %d", name, width+1)
	}
	alias := fmt.Sprintf("%s_%d", strings.ReplaceAll(name, ".", "_"), index+1)
	for position, t := range a.terms {
		column := ast.Column(alias, rowType.Columns[position].Name)
		switch {
		case t.isWildcard():
		case t.variable != "" && e.variables[ast.Fold(t.variable)] == nil && !a.negated:
			e.variables[ast.Fold(t.variable)] = column
			e.selectList = append(e.selectList, column.As(t.variable))
		default:
			conditions = append(conditions, ast.Compare(ast.Equal, column, e.value(t)))
		}
	}
	return ast.Table(a.table...).As(alias), conditions
}

func (e *expansion) compare(c comparison) *ast.Node {
	links := make([]*ast.Node, len(c.operators))
	for index, operator := range c.operators {
		links[index] = ast.Compare(operator, e.value(c.terms[index]), e.value(c.terms[index+1]))
	}
	if c.negated {
		return ast.Operator(ast.Not, ast.And(links...))
	}
	return ast.And(links...)
}

// value returns a new node each time, since a node stands for one place in a query.
func (e *expansion) value(t term) *ast.Node {
	column := e.variables[ast.Fold(t.variable)]
	switch {
	case t.constant != nil:
		return t.constant.Clone()
	case t.isWildcard():
		e.fail(fault.Binder, t.offset, "_ cannot be compared")
	case column == nil:
		e.fail(fault.Binder, t.offset, `the variable %s is in no atom without "not"`, t.variable)
	}
	return column.Clone()
}
