package algebra

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// Check returns an Unsupported error that names the first key or expression which quiver cannot compute.
func (p *Plan) Check(settings expr.Settings) error {
	for _, t := range p.Types(p.keyColumns()) {
		if opaque(t) {
			return fault.Unsupported("a key or distinct value of type %s", t)
		}
	}
	var all []*expr.Expr
	for _, source := range p.Defined {
		if r, ok := source.(*Recursion); ok && r.Key != nil {
			for _, d := range r.Key.Prepare {
				all = append(all, d.Value)
			}
			all = append(all, r.Key.Differs...)
		}
	}
	p.Walk(func(n Node) {
		for _, e := range Expressions(n) {
			all = append(all, *e)
		}
	})
	for _, e := range all {
		if err := e.Check(settings); err != nil {
			return err
		}
	}
	return nil
}

// opaque reports whether a type has values that quiver only carries.
func opaque(t *column.Type) bool {
	return t.Opaque() ||
		slices.ContainsFunc(t.Fields, func(field column.Field) bool { return opaque(field.Type) })
}
