// Package encode is the first phase of a join. It replaces keys by dense ids, and makes a relation
// of each atom.
package encode

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// Inputs are the data of a query.
type Inputs struct {
	Tables     []*column.Table
	Dictionary *keys.Dictionary
	// Pins is nil, or has the pin behind each table that has all the rows of one.
	Pins []*pin.Input
	// Owned lets the columns that only hold keys be freed once they have ids.
	Owned bool
}

// inputColumn is a column of an input, which many atoms may use.
type inputColumn struct{ input, column int }

// A class is the columns that share a domain.
type class struct {
	domain  *relation.Domain
	columns []inputColumn
}

type encoder struct {
	Inputs
	run *work.Run
	// query is a copy, whose slices may be changed.
	query query.Query
	given []int

	variables []*relation.Variable
	classes   []class
	ids       map[inputColumn][]int32
	hasNulls  map[inputColumn]bool
	pinned    relation.Pinned
}

// Encode returns a query together with its data. The given variables will be set by each probe.
func Encode(run *work.Run, q *query.Query, inputs Inputs, given []int) *relation.Join {
	e := &encoder{Inputs: inputs, run: run, query: *q, given: given, ids: map[inputColumn][]int32{}, hasNulls: map[inputColumn]bool{}}
	e.pinned = relation.Pinned{}
	e.query.Atoms, e.query.Operands, e.query.Aggregates = slices.Clone(q.Atoms), slices.Clone(q.Operands), slices.Clone(q.Aggregates)
	distinct := e.listDistinctArguments()
	e.comparisonsToConditions()
	e.postponeWideSums()
	e.promoteOutputs()
	e.declareVariables()
	e.assignIDs()

	j := &relation.Join{
		Run: run, Form: q.Form, Algorithm: q.Algorithm, Given: given, Order: q.Order, Variables: e.variables,
		Outputs: e.columns(e.query.Outputs), Operands: e.columns(e.query.Operands), Aggregates: e.query.Aggregates,
		Distinct: distinct, RankedWithin: q.Prefilter.RanksWithin(),
		Pinned: e.pinned, Relations: e.filteredRelations(), Conditions: slices.Clone(e.query.Conditions),
	}
	j.Comparisons = unsettled(e.query.Comparisons, j.Relations)
	j.ForgetUnread()
	return j
}

func (e *encoder) locate(o query.Output) inputColumn {
	return inputColumn{e.query.Atoms[o.Atom].Input, o.Column}
}

func (e *encoder) typeOf(c inputColumn) *column.Type { return e.Tables[c.input].Types[c.column] }

func (e *encoder) valuesOf(c inputColumn) column.Vector { return e.Tables[c.input].Columns[c.column] }

// addOperand returns an expression that reads a column as a type with the same words.
func (e *encoder) addOperand(o query.Output, t *column.Type) *expr.Expr {
	if !slices.Contains(e.query.Operands, o) {
		e.query.Operands = append(e.query.Operands, o)
	}
	return expr.NewColumn(slices.Index(e.query.Operands, o), t)
}

// postponeWideSums makes a sum wait for the joined rows if it might overflow among the others.
func (e *encoder) postponeWideSums() {
	for i, a := range e.query.Aggregates {
		if a.OfColumn() && !relation.MaySumEarly(e.run, a.Function, e.valuesOf(e.locate(a.Argument))) {
			e.query.Aggregates[i].Computed = e.addOperand(a.Argument, e.typeOf(e.locate(a.Argument)))
		}
	}
}

// assignIDs encodes the columns of each class, and frees those that nothing else reads.
func (e *encoder) assignIDs() {
	stillRead := map[inputColumn]bool{}
	for _, o := range slices.Concat(e.query.Outputs, e.query.Operands) {
		if e.variableOf(o) == relation.NoVariable {
			stillRead[e.locate(o)] = true
		}
	}
	for _, a := range e.query.Aggregates {
		if a.OfColumn() {
			stillRead[e.locate(a.Argument)] = true
		}
	}
	for _, members := range e.classes {
		values := make([]column.Vector, len(members.columns))
		for i, c := range members.columns {
			values[i] = e.valuesOf(c)
		}
		for i, ids := range e.encodeClass(members, values) {
			c := members.columns[i]
			e.ids[c], e.hasNulls[c] = ids, len(values[i].Nulls) > 0
			if e.Owned && !stillRead[c] {
				e.Tables[c.input].FreeColumn(c.column)
			}
		}
	}
}

func (e *encoder) columns(outputs []query.Output) []relation.Column {
	columns := make([]relation.Column, len(outputs))
	for i, o := range outputs {
		c := e.locate(o)
		columns[i] = relation.Column{
			Output: o, Type: e.typeOf(c), Variable: e.variableOf(o), Values: e.valuesOf(c), IDs: e.ids[c], Domain: e.domainOf(c),
		}
	}
	return columns
}
