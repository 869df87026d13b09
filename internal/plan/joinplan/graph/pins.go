package graph

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// ReadPinsInPlace gives a Pin and a Scan to each complete feed of a pin whose filters and columns quiver can
// evaluate. DuckDB feeds the others like any table. It takes a round unless these are all simple.
func (g *Graph) ReadPinsInPlace(feeds Feeds) {
	request := typing.NewRequest(g.Block)
	pending := map[*Feed][]func() typing.Expression{}
	for _, f := range feeds {
		values := slices.Concat(f.Columns, g.Filters[f.Relations[0]])
		needsDuckDB := func(v block.Value) bool { return v.Fallible || v.Node.Contains((*ast.Node).IsQuery) }
		if g.Resolver.Pinned(f.Relations[0].Table) != nil && !slices.ContainsFunc(values, needsDuckDB) {
			pending[f] = seq.Map(values, request.AddValue)
		}
	}
	request.Send()
	if request.Receive() != nil {
		return
	}
	for f, values := range pending {
		f.readInPlace(seq.Map(values, func(bound func() typing.Expression) typing.Expression { return bound() }))
	}
}

// readInPlace takes the feed's columns and then its filters.
func (f *Feed) readInPlace(values []typing.Expression) {
	resolver := f.graph.Resolver
	var positions []int
	expressions := make([]*expr.Expr, len(values))
	for i, v := range values {
		isColumn := i < len(f.Columns)
		if v.Expr.Kind != expr.Column && (!v.Evaluable(resolver.Host.Setting) || typing.CanFail(v.Expr)) ||
			isColumn && !v.Expr.Type.Equal(f.Columns[i].Type) || !isColumn && !v.Expr.Type.Equal(typing.Boolean) {
			return
		}
		expressions[i] = v.Expr.Remap(func(at int) int { return seq.Add(&positions, v.Fields[at].Position) })
	}
	f.Pin = resolver.Pinned(f.Relations[0].Table).Pick(positions)
	if f.Pin == nil {
		return
	}
	f.Scan = &wcojop.PinScan{Values: expressions[:len(f.Columns)]}
	if filters := expressions[len(f.Columns):]; len(filters) > 0 {
		f.Scan.Condition = expr.AllOf(filters...)
	}
}

// Pins returns the pin that is read in the place of each feed, or nil.
func (feeds Feeds) Pins() []*pin.Input {
	return seq.Map(feeds, func(f *Feed) *pin.Input { return f.Pin })
}
