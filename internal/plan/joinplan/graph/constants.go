package graph

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// ConstantField returns the field that a filter restricts to one constant or to a list of them.
func (g *Graph) ConstantField(filter block.Value) (block.Field, bool) {
	var operands []*ast.Node
	switch filter.Node.Type() {
	case ast.Equal:
		operands = []*ast.Node{filter.Node.Left(), filter.Node.Right()}
		if len(g.RelationsOf(operands[0])) == 0 {
			slices.Reverse(operands)
		}
	case ast.In:
		operands = filter.Node.Children()
	default:
		return block.Field{}, false
	}
	f, plain := g.PlainField(operands[0])
	return f, plain && len(g.RelationsOf(ast.List(operands[1:]...))) == 0
}

// propagateConstants repeats a filter that restricts a variable to constants on its other fields.
func (g *Graph) propagateConstants() {
	for _, source := range g.Terms {
		if !source.Relation.IsInner() || !source.Type.Exact() {
			continue
		}
		for _, filter := range g.Filters[source.Relation] {
			f, restricts := g.ConstantField(filter)
			if restricts && source.Same(f.Value()) && !filter.Fallible && !filter.Node.Contains((*ast.Node).IsQuery) {
				g.repeatFilter(filter, source)
			}
		}
	}
}

func (g *Graph) repeatFilter(filter block.Value, source Term) {
	for _, target := range g.Terms {
		f, plain := g.PlainField(target.Node)
		if plain && target.Variable == source.Variable && target.Type.Equal(source.Type) {
			repeated := g.MapFields(filter.Node, func(block.Field) *ast.Node { return f.Reference() })
			g.addFilter(target.Relation, block.Value{Node: repeated, Type: typing.Boolean})
		}
	}
}
