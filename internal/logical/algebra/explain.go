package algebra

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
)

// Explain describes the plan. Each query is a list of stages, in the order that a row meets them.
func (p *Plan) Explain() operator.Note {
	note := p.explainRecursion(p.Root)
	for _, rewrite := range p.Rewrites {
		note.Below = append(note.Below, operator.Note{Text: "rewritten: " + rewrite})
	}
	if p.Written != nil {
		note.Below = append(note.Below, operator.Note{Text: "the plan is revised once the inputs are known"})
	}
	for _, source := range p.Defined {
		switch source := source.(type) {
		case *Shared:
			note.Below = append(note.Below, operator.Note{Text: source.Name, Below: p.stages(source.Query.Node)})
		case *Recursion:
			if source != p.Root {
				note.Below = append(note.Below, p.explainRecursion(source))
			}
		}
	}
	return note
}

func (p *Plan) explainRecursion(r *Recursion) operator.Note {
	text := "recursion " + r.Name
	switch {
	case r.Key == nil && r.All:
		text += ": passes every row on"
	case r.Key == nil:
		text += ": passes on the rows not seen before"
	case r.All:
		text += fmt.Sprintf(" by key (%s)%s: passes every candidate on", p.names(r.Key.Columns), p.calls(r.Key.Payloads))
	default:
		text += fmt.Sprintf(" by key (%s)%s: passes changed keys on", p.names(r.Key.Columns), p.calls(r.Key.Payloads))
	}
	if r == p.Root && p.Schedule.BestFirst != nil {
		text += ", the best first once they are many"
	}
	return operator.Note{Text: text, Below: []operator.Note{
		{Text: "anchor", Below: p.stages(r.Anchor.Node)},
		{Text: "step, inline or on workers by the size of each epoch", Below: p.stages(r.Step.Node)},
	}}
}

func (p *Plan) stages(n Node) []operator.Note {
	var before []operator.Note
	var note operator.Note
	if _, isUnion := n.(*Union); !isUnion && len(n.Children()) > 0 {
		before = p.stages(*n.Children()[0])
	}
	switch n := n.(type) {
	case *Scan:
		note.Text = "read " + sourceName(n.Source)
	case *Filter:
		note.Text = "keep " + p.format(expr.AllOf(n.Conditions...))
	case *Project:
		computed := slices.DeleteFunc(slices.Clone(n.Definitions), func(d Definition) bool { return d.Value.Kind != expr.Call })
		if len(computed) == 0 {
			return before
		}
		note.Text = "compute " + p.definitions(computed)
	case *Join:
		note = p.explainJoin(n)
	case *Multiway:
		note.Text = "multiway join on " + p.names(n.Variables) + ", indexed once"
		if len(n.Conditions) > 0 {
			note.Text += ", keeping " + p.format(expr.AllOf(n.Conditions...))
		}
		for _, atom := range n.Atoms {
			note.Below = append(note.Below, operator.Note{Text: "relation", Below: p.stages(atom.Node)})
		}
	case *Aggregate:
		note.Text = fmt.Sprintf("group by (%s)%s", p.names(n.Keys), p.calls(n.Calls))
	case *Sort:
		note.Text = "sort by " + p.names(n.Reads())
	case *Limit:
		note.Text = fmt.Sprintf("limit %d offset %d", n.Count, n.Offset)
	case *Window:
		note.Text = "window " + listed(n.Calls, func(call WindowCall) string { return p.name(call.Column) + " := " + call.Function.Name })
	case *Unnest:
		note.Text = "unnest " + p.names(n.Lists)
	case *Union:
		note.Text = "union"
		for _, branch := range n.Branches {
			note.Below = append(note.Below, operator.Note{Text: "branch", Below: p.stages(branch.Node)})
		}
	}
	return append(before, note)
}

func (p *Plan) explainJoin(join *Join) operator.Note {
	var conditions []*expr.Expr
	for _, key := range join.Keys {
		conditions = append(conditions, expr.NewPredicate(expr.Equal, p.Ref(key.Left), p.Ref(key.Right)))
	}
	text := fmt.Sprintf("%s join on %s, ", join.Kind, p.format(expr.AllOf(append(conditions, join.Conditions...)...)))
	state, _ := join.ProbedState()
	scan, _ := join.StateByComputedKeys()
	switch {
	case state != nil || scan != nil:
		text += "probing the state in place"
	case Invariant(join.Right):
		text += "indexed once"
	default:
		text += "indexed in each epoch"
	}
	if join.Band != nil {
		text += " for a search by range"
	}
	if len(join.Early) > 0 {
		text += ", after computing " + p.definitions(join.Early)
	}
	return operator.Note{Text: text, Below: p.stages(join.Right)}
}

func sourceName(source Source) string {
	switch source := source.(type) {
	case *Input:
		return "input " + source.Name
	case *Shared:
		return source.Name
	case *Recursion:
		return "the result of " + source.Name
	case Frontier:
		return "the frontier of " + source.Of.Name
	case Recurring:
		return "recurring." + source.Of.Name
	}
	return "one row"
}

func (p *Plan) name(col int) string {
	if name := p.Columns[col].Name; name != "" {
		return name
	}
	return "#" + strconv.Itoa(col)
}

func (p *Plan) format(e *expr.Expr) string { return e.Format(p.name) }

func listed[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

func (p *Plan) names(cols []int) string { return listed(cols, p.name) }

func (p *Plan) definitions(definitions []Definition) string {
	return listed(definitions, func(d Definition) string { return p.name(d.Column) + " := " + p.format(d.Value) })
}

func (p *Plan) calls(calls []Call) string {
	if len(calls) == 0 {
		return ""
	}
	return " with " + listed(calls, func(call Call) string { return call.Function.Name + "(" + p.names(call.Arguments) + ")" })
}
