package wcojop

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
)

const awaitsData = "chosen from the data"

// Explain implements operator.Plan.
func (q *Query) Explain() operator.Note {
	relations, variables := operator.Note{Text: "relations"}, operator.Note{Text: "variables"}
	for _, atom := range q.Atoms {
		role := [...]string{Semi: ", semi join", Anti: ", anti join", Optional: ", left join"}[atom.Role]
		for _, condition := range atom.On {
			role += ", if " + q.describeCondition(condition)
		}
		relations.Below = append(relations.Below, operator.Note{Text: fmt.Sprintf("%s: input %d%s", atom.Name, atom.Input+1, role)})
	}
	for v := range q.Variables {
		variables.Below = append(variables.Below, operator.Note{Text: q.describeVariable(v)})
	}
	note := operator.Note{Text: "worst-case optimal join", Below: []operator.Note{relations, variables}}
	add := func(format string, args ...any) {
		note.Below = append(note.Below, operator.Note{Text: fmt.Sprintf(format, args...)})
	}
	for _, c := range q.Comparisons {
		add("condition: %s %s %s", q.Variables[c.Left], c.Operator, q.Variables[c.Right])
	}
	for _, condition := range q.Conditions {
		add("condition: %s", q.describeCondition(condition))
	}
	var order []string
	for _, v := range q.Order {
		order = append(order, q.Variables[v])
	}
	if len(order) < len(q.Variables) {
		order = append(order, awaitsData)
	}
	add("variable order: %s", strings.Join(order, ", then "))
	if q.Algorithm == Auto {
		add("algorithm: %s", awaitsData)
	} else {
		add("algorithm: %s", q.Algorithm)
	}
	add("returns %s", q.describeResult())
	q.describePrefilter(add)
	return note
}

func (q *Query) describeCondition(condition *expr.Expr) string {
	if len(q.OperandNames) < len(q.Operands) {
		return condition.String()
	}
	return condition.Format(func(operand int) string { return q.OperandNames[operand] })
}

func (q *Query) describeVariable(v int) string {
	var holders []string
	use := "counted"
	for index, atom := range q.Atoms {
		term := slices.IndexFunc(atom.Terms, func(t Term) bool { return t.Variable == v })
		if term < 0 {
			continue
		}
		holders = append(holders, atom.Name)
		if slices.Contains(slices.Concat(q.Outputs, q.Operands), Output{Atom: index, Column: atom.Terms[term].Column}) {
			use = "listed"
		}
	}
	return fmt.Sprintf("%s, in %s: %s", q.Variables[v], strings.Join(holders, ", "), use)
}

func (q *Query) describeResult() string {
	var parts []string
	if len(q.Outputs) > 0 || q.Form == Rows {
		kind := [...]string{Rows: "rows", Partial: "partial groups", Groups: "groups"}[q.Form]
		parts = append(parts, fmt.Sprintf("%s of %s", kind, english.Plural(len(q.Outputs), "column", "")))
	}
	if len(q.Passes) > 0 {
		parts[0] += fmt.Sprintf(" in %d passes", len(q.Passes))
	}
	for _, a := range q.Aggregates {
		switch {
		case a.Function == nil:
			parts = append(parts, "count(*)")
		case a.Distinct:
			parts = append(parts, "count(DISTINCT) over "+q.Atoms[a.Argument.Atom].Name)
		case a.Computed != nil:
			parts = append(parts, a.Function.Name+" of an expression")
		default:
			parts = append(parts, fmt.Sprintf("%s over %s", a.Function.Name, q.Atoms[a.Argument.Atom].Name))
		}
	}
	return strings.Join(parts, ", ")
}

func (q *Query) describePrefilter(add func(format string, args ...any)) {
	if q.Prefilter == nil {
		return
	}
	for _, step := range q.Prefilter.Steps {
		switch {
		case step.Condition != nil:
			add("prefilter: a condition on the groups")
		case step.Lookup != nil:
			add("prefilter: a lookup in input %d", step.Lookup.Input+1)
		}
	}
	if top := q.Prefilter.Top; top != nil && len(top.Partitions) > 0 {
		add("prefilter: the top %d of each partition", top.K)
	} else if top != nil {
		add("prefilter: the top %d", top.K)
	}
}
