package recplan

import (
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/rcteop"
)

// pinOf returns the pin that has all the rows of a part, or nil.
func (r *recursion) pinOf(p *part) *pin.Input {
	if len(p.filters) > 0 {
		return nil
	}
	return r.resolver.Pinned(p.node)
}

// pinnedInput returns the pin that takes the place of an input's feed. It is nil if DuckDB has to filter or
// compute something.
func (l *lowering) pinnedInput(input int) *pin.Input {
	if in := l.pinOf(l.parts[input]); in != nil {
		return in.Pick(l.plan.Inputs[input].Fed)
	}
	return nil
}

// looksUpOnlyPins reports whether the step reads pins, and nothing but the anchor is fed.
func (l *lowering) looksUpOnlyPins() (pinned bool) {
	for i, input := range l.plan.Inputs {
		switch inStep := len(algebra.ScansOf(l.plan.Root.Step.Node, input)) > 0; {
		case l.pinOf(l.parts[i]) != nil:
			pinned = pinned || inStep
		case inStep || len(algebra.ScansOf(l.plan.Root.Anchor.Node, input)) == 0:
			return false
		}
	}
	return pinned
}

// testsOnPin reports whether the plan keeps a condition on a pin, so that the pin need not be fed.
func (l *lowering) testsOnPin(scan *algebra.Scan, condition *expr.Expr) bool {
	return algebra.PinnedScan(scan) != nil && condition.Check(l.resolver.Host.Setting) == nil
}

// explain describes the plan of an operation, and its use of pins.
func explain(operation binder.Operation) operator.Note {
	plan := operation.Plan.(*rcteop.Plan)
	note := plan.Explain()
	for i, input := range operation.Inputs {
		if input.Pin != nil {
			note.Below = append(note.Below, plan.ExplainPin(i, input.Pin))
		}
	}
	return note
}
