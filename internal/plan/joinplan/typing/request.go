// Package typing has DuckDB bind the resolved expressions of a block, and reads from the answer
// what the text does not show: types, implicit casts, collations, and what can raise an error.
package typing

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// Request is a set of expressions to bind. They are the select list of one query over the row types
// of the relations. Add them, Send, Receive, and then read each by the Ticket that adding it gave.
type Request struct {
	block  *block.Block
	items  []*ast.Node
	answer resolve.Future[binder.Answer]
	// calls has the aggregate of each item, or nil where that turned out to be a macro.
	calls []*expr.Aggregate
	// fields are the columns that the bound expressions read by position.
	fields []block.Field
}

// Ticket is the place of an expression in a Request.
type Ticket int

// NewRequest returns an empty request.
func NewRequest(b *block.Block) *Request { return &Request{block: b} }

// AddAggregate asks about a call of an aggregate.
func (q *Request) AddAggregate(call *ast.Node) Ticket {
	return Ticket(seq.AddFunc(&q.items, call, call.Equal))
}

// AddScalar asks about an expression as the argument of count, which takes any type as it is.
func (q *Request) AddScalar(expression *ast.Node) Ticket {
	return q.AddAggregate(ast.Builtin("count", expression))
}

// Send queues the question, if there is one.
func (q *Request) Send() {
	if len(q.items) == 0 {
		return
	}
	resolver := q.block.Resolver
	var from *ast.Node
	for _, r := range q.relations() {
		from = ast.CommaJoin(from, resolver.StandIn(r.RowType, r.Table).As(r.Alias()))
	}
	q.answer = resolver.Ask(binder.PlanApart, ast.Select(from, q.items...))
}

func (q *Request) relations() []*block.Relation { return q.block.RelationsOf(ast.List(q.items...)) }

// Receive waits for the answer.
func (q *Request) Receive() error {
	if q.answer == nil {
		return nil
	}
	plan, err := AwaitPlan(q.answer)
	if err != nil {
		return err
	}
	root, others, unscanned := plan.Root, 0, q.relations()
	root.Walk(func(o *bound.Operator) {
		switch {
		case o.Kind == bound.Get && len(unscanned) > 0:
			for _, at := range o.Scan.Columns {
				q.fields = append(q.fields, block.Field{Relation: unscanned[0], Position: at})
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

// AwaitPlan waits for a bound plan and decodes it.
func AwaitPlan(future resolve.Future[binder.Answer]) (*bound.Plan, error) {
	answer, err := future()
	if err != nil {
		return nil, err
	}
	return bound.Decode(answer.Plan)
}

// Aggregate returns the answer to AddAggregate, or nil if the call is of a macro that is no aggregate.
func (q *Request) Aggregate(ticket Ticket) *expr.Aggregate { return q.calls[ticket] }

// Scalar returns the answer to AddScalar.
func (q *Request) Scalar(ticket Ticket) Expression {
	call := q.calls[ticket]
	if call == nil || len(call.Arguments) != 1 {
		fault.Refuse("an expression that DuckDB binds in an unexpected way")
	}
	return q.Expression(call.Arguments[0])
}

// Expression returns a part of the answer together with the fields that it reads.
func (q *Request) Expression(e *expr.Expr) Expression { return Expression{e, q.fields} }

// Operand is a resolved expression that DuckDB may convert where it is used.
type Operand struct {
	Node *ast.Node
	// IsField says that it is a plain column. Otherwise the request has it alone, under ticket.
	IsField bool
	ticket  Ticket
}

// AddOperand prepares for Unconverted and Converted.
func (q *Request) AddOperand(node *ast.Node) Operand {
	if _, plain := q.block.PlainField(node); plain {
		return Operand{Node: node, IsField: true}
	}
	return Operand{Node: node, ticket: q.AddScalar(node)}
}

// Unconverted takes an operand as DuckDB uses it. It returns the part that the user wrote, and the
// conversions that DuckDB put around it, outermost first. The part is nil if it cannot be found.
func (q *Request) Unconverted(o Operand, used *expr.Expr) (part *expr.Expr, conversions []*expr.Expr) {
	isWritten := func(e *expr.Expr) bool {
		if o.IsField {
			return e.Kind == expr.Column
		}
		return e.Same(q.Scalar(o.ticket).Expr)
	}
	for part = used; !isWritten(part); part = part.Args[0] {
		if len(part.Args) != 1 {
			return nil, nil
		}
		conversions = append(conversions, part)
	}
	return part, conversions
}

// Converted returns the operand with the casts and collations that DuckDB applies to it.
func (q *Request) Converted(o Operand, used *expr.Expr) (block.Value, bool) {
	part, conversions := q.Unconverted(o, used)
	node := o.Node
	for _, conversion := range slices.Backward(conversions) {
		from, name := conversion.Args[0].Type, ast.TypeOf(conversion.Type)
		switch {
		case conversion.Is(expr.Cast) && name != nil:
			// A cast from text to text only changes the collation, unless the source is a type such as JSON.
			if from.ID != column.Varchar || conversion.Type.ID != column.Varchar || from.Alias != "" {
				node = ast.Cast(node, name)
			}
		case isCollation(conversion):
			node = ast.Builtin(conversion.Name, node)
		default:
			return block.Value{}, false
		}
	}
	return block.Value{Relation: q.block.SoleRelation(o.Node), Node: node, Type: used.Type, Fallible: CanFail(used)}, part != nil
}

// isCollation reports whether a call is one by which DuckDB makes values comparable.
func isCollation(e *expr.Expr) bool {
	return e.Kind == expr.Call && (strings.HasPrefix(e.Name, "icu_collate_") || slices.Contains([]string{
		"lower", "strip_accents", "nfc_normalize", "normalized_interval", "timetz_byte_comparable", "bitstring_byte_comparable",
	}, e.Name))
}
