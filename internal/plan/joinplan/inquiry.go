package joinplan

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// inquiry has DuckDB bind resolved expressions, to learn their types, casts and collations and what
// their names stand for. They are the select list of one query over the row types of the relations.
type inquiry struct {
	*block
	items  []*ast.Node
	answer resolve.Future[binder.Answer]
	// calls has the aggregate of each item, or nil where that turned out to be a macro.
	calls []*expr.Aggregate
	// fields are the columns that the bound expressions read by position.
	fields []field
}

// addAggregate asks about a call of an aggregate, and returns where its answer will be.
func (q *inquiry) addAggregate(call *ast.Node) int { return position(&q.items, call, call.Equal) }

// addScalar asks about an expression as the argument of count, which takes any type as it is.
func (q *inquiry) addScalar(expression *ast.Node) int {
	return q.addAggregate(ast.Builtin("count", expression))
}

// send queues the question, if there is one.
func (q *inquiry) send() {
	if len(q.items) == 0 {
		return
	}
	var from *ast.Node
	for _, r := range q.relationsOf(ast.List(q.items...)) {
		from = crossJoin(from, q.resolver.StandIn(r.rowType, r.table).As(r.alias()))
	}
	q.answer = q.resolver.Ask(binder.PlanApart, ast.Select(from, q.items...))
}

// receive waits for the answer.
func (q *inquiry) receive() error {
	if q.answer == nil {
		return nil
	}
	plan, err := decodePlan(q.answer)
	if err != nil {
		return err
	}
	root, others, unscanned := plan.Root, 0, q.relationsOf(ast.List(q.items...))
	root.Walk(func(o *bound.Operator) {
		switch {
		case o.Kind == bound.Get && len(unscanned) > 0:
			for _, at := range o.Scan.Columns {
				q.fields = append(q.fields, field{unscanned[0], at})
			}
			unscanned = unscanned[1:]
		case o.Kind != bound.Join && o.Kind != bound.DummyScan:
			others++
		}
	})
	if others != 2 || root.Kind != bound.Projection || len(root.Expressions) != len(q.items) || root.Children[0].Kind != bound.GroupBy {
		return fault.Unsupported("a macro that holds a subquery or a window")
	}
	calls := root.Children[0].Aggregates
	q.calls = make([]*expr.Aggregate, len(q.items))
	for i, e := range root.Expressions {
		if e.Kind == expr.Column && e.Index < len(calls) {
			q.calls[i] = &calls[e.Index]
		}
	}
	return nil
}

func decodePlan(future resolve.Future[binder.Answer]) (*bound.Plan, error) {
	answer, err := future()
	if err != nil {
		return nil, err
	}
	return bound.Decode(answer.Plan)
}

// scalar returns the answer to addScalar.
func (q *inquiry) scalar(at int) *expr.Expr {
	if q.calls[at] == nil || len(q.calls[at].Arguments) != 1 {
		fault.Refuse("an expression that DuckDB binds in an unexpected way")
	}
	return q.calls[at].Arguments[0]
}

// operand is a resolved expression over one relation, whose use by DuckDB is to be reproduced.
type operand struct {
	node *ast.Node
	// own is where the inquiry has the expression alone, or -1 for a field.
	own int
}

func (q *inquiry) addOperand(node *ast.Node) operand {
	if _, plain := q.plainField(node); plain {
		return operand{node, -1}
	}
	return operand{node, q.addScalar(node)}
}

// written returns the part of used, the operand as DuckDB uses it, that the user wrote, and the
// conversions that DuckDB put around it, outermost first. The part is nil if it cannot be found.
func (q *inquiry) written(o operand, used *expr.Expr) (part *expr.Expr, conversions []*expr.Expr) {
	for part = used; o.own < 0 && part.Kind != expr.Column || o.own >= 0 && !part.Same(q.scalar(o.own)); part = part.Args[0] {
		if len(part.Args) != 1 {
			return nil, nil
		}
		conversions = append(conversions, part)
	}
	return part, conversions
}

// converted returns the operand with the casts and collations that DuckDB applies to it.
func (q *inquiry) converted(o operand, used *expr.Expr) (value, bool) {
	part, conversions := q.written(o, used)
	node := o.node
	for _, conversion := range slices.Backward(conversions) {
		switch name := ast.TypeOf(conversion.Type); {
		case conversion.Is(expr.Cast) && conversion.Type.ID == column.Varchar && conversion.Args[0].Type.ID == column.Varchar && name != nil:
			if conversion.Args[0].Type.Alias != "" {
				node = ast.Cast(node, name)
			}
		case conversion.Is(expr.Cast) && name != nil:
			node = ast.Cast(node, name)
		case collation(conversion):
			node = ast.Builtin(conversion.Name, node)
		default:
			return value{}, false
		}
	}
	return value{q.soleRelation(o.node), node, used.Type, canFail(used)}, part != nil
}

// collation reports whether a call is one by which DuckDB makes values comparable.
func collation(e *expr.Expr) bool {
	return e.Kind == expr.Call && (strings.HasPrefix(e.Name, "icu_collate_") || slices.Contains([]string{
		"lower", "strip_accents", "nfc_normalize", "normalized_interval", "timetz_byte_comparable", "bitstring_byte_comparable",
	}, e.Name))
}
