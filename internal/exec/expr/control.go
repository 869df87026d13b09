package expr

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// narrowing holds a frame that has some of the rows of another.
type narrowing struct {
	frame frame
	rows  []int32
	flags []bool
}

func (c compiler) narrowing() narrowing {
	return narrowing{rows: c.rows(), flags: mem.Make[bool](c.run.Arena, c.capacity, purpose)}
}

// of returns the frame with the given rows of f, which are ascending and at least one.
func (n *narrowing) of(f *frame, positions []int32) *frame {
	if len(positions) == f.count {
		return f
	}
	n.frame = frame{f.columns, positions, len(positions)}
	if f.rows != nil {
		n.frame.rows = column.Pick(n.rows, f.rows, positions)
	}
	return &n.frame
}

// without returns, in out, the elements of source that are not at the positions. Out may be source.
func (n *narrowing) without(out, source, positions []int32) []int32 {
	switch len(positions) {
	case 0:
		return source
	case len(source):
		return nil
	}
	dropped, count := n.flags[:len(source)], 0
	clear(dropped)
	for _, position := range positions {
		dropped[position] = true
	}
	for i, element := range source {
		out[count] = element
		count += int(column.BoolWord(!dropped[i]))
	}
	return out[:count]
}

// branching is the scratch of a node that puts its result together from parts of its frame.
type branching struct {
	narrowing
	pending, taken []int32
	out            column.Buffer
}

func (c compiler) branching() branching {
	return branching{c.narrowing(), c.rows(), c.rows(), c.buffer()}
}

func (b *branching) result(count int) column.Vector {
	return column.Vector{Words: b.out.Words(count), Nulls: b.out.Nulls(count)}
}

type caseNode struct {
	conditions []selector
	results    []node
	otherwise  node
	branching
}

func (c compiler) caseNode(e *Expr) node {
	last := len(e.Args) - 1
	n := &caseNode{otherwise: c.node(e.Args[last]), branching: c.branching()}
	for pair := range slices.Chunk(e.Args[:last], 2) {
		n.conditions, n.results = append(n.conditions, c.selector(pair[0])), append(n.results, c.node(pair[1]))
	}
	return n
}

func (n *caseNode) eval(f *frame) column.Vector {
	pending, result := everyRow[:f.count], n.result(f.count)
	for branch, condition := range n.conditions {
		chosen := condition.choose(n.of(f, pending))
		switch len(chosen) {
		case 0:
			continue
		case f.count:
			return n.results[branch].eval(f)
		}
		taken := column.Pick(n.taken, pending, chosen)
		scatter(result, taken, n.results[branch].eval(n.of(f, taken)))
		pending = n.without(n.pending, pending, chosen)
		if len(pending) == 0 {
			return column.Trimmed(result)
		}
	}
	if len(pending) == f.count {
		return n.otherwise.eval(f)
	}
	scatter(result, pending, n.otherwise.eval(n.of(f, pending)))
	return column.Trimmed(result)
}

type coalesceNode struct {
	args []node
	branching
}

func (n *coalesceNode) eval(f *frame) column.Vector {
	pending, result := everyRow[:f.count], n.result(f.count)
	for _, arg := range n.args {
		values := column.Trimmed(arg.eval(n.of(f, pending)))
		if len(values.Nulls) == 0 && len(pending) == f.count {
			return values
		}
		scatter(result, pending, values)
		count := 0
		for i, null := range values.Nulls {
			n.pending[count] = pending[i]
			count += int(column.BoolWord(null))
		}
		pending = n.pending[:count]
		if count == 0 {
			return column.Vector{Words: result.Words}
		}
	}
	return result
}

// tryNode evaluates a frame that fails again, row by row.
type tryNode struct {
	arg node
	run *work.Run
	branching
}

func (n *tryNode) eval(f *frame) column.Vector {
	if values, ok := n.attempt(f); ok {
		return values
	}
	result := n.result(f.count)
	for i := range f.count {
		n.run.Check()
		row := everyRow[i : i+1]
		if values, ok := n.attempt(n.of(f, row)); ok {
			scatter(result, row, values)
		} else {
			result.Words[i], result.Nulls[i] = 0, true
		}
	}
	return result
}

func (n *tryNode) attempt(f *frame) (values column.Vector, ok bool) {
	err := fault.Catch(func() { values = n.arg.eval(f) })
	if err == nil {
		return values, true
	}
	if class := fault.ClassOf(err); class != fault.InvalidInput && class != fault.OutOfRange && class != fault.Conversion {
		fault.Check(err)
	}
	return values, false
}

// selector is a compiled condition.
type selector interface {
	// choose returns the rows of the frame for which the condition is true, in order.
	choose(f *frame) []int32
}

// selector evaluates each part of an AND or an OR only on the rows that are still undecided.
func (c compiler) selector(e *Expr) selector {
	if !e.Is(And) && !e.Is(Or) {
		return &truthSelector{c.node(e), c.rows()}
	}
	var parts []selector
	for args := e.Args; len(args) > 0; args = args[1:] {
		part := args[0]
		if e.Is(And) && len(args) > 1 && formRange(part, args[1]) {
			part, args = NewPredicate("BETWEEN", part.Args[0], part.Args[1], args[1].Args[1]), args[1:]
		}
		parts = append(parts, c.selector(part))
	}
	if e.Is(And) {
		return &allSelector{parts, c.narrowing(), c.rows()}
	}
	return &anySelector{parts, c.narrowing(), c.rows(), c.rows()}
}

// formRange reports whether two conditions are the halves of a BETWEEN of integers, which is then
// cheaper as one test that computes its value once.
func formRange(lower, upper *Expr) bool {
	if !lower.Is(GreaterOrEqual) || !upper.Is(LessOrEqual) {
		return false
	}
	_, _, integer := lower.Args[0].Type.IntegerRange()
	return integer && lower.Args[0].Same(upper.Args[0]) && !upper.Args[1].CanFail()
}

type truthSelector struct {
	truth node
	rows  []int32
}

func (s *truthSelector) choose(f *frame) []int32 {
	rows, count := s.rows, 0
	// The word of a NULL is that of FALSE.
	for i, truth := range s.truth.eval(f).Words {
		rows[count] = int32(i)
		count += int(truth)
	}
	return rows[:count]
}

type allSelector struct {
	parts []selector
	narrowing
	passed []int32
}

func (s *allSelector) choose(f *frame) []int32 {
	passed := s.parts[0].choose(f)
	for _, part := range s.parts[1:] {
		if len(passed) == 0 {
			break
		}
		if chosen := part.choose(s.of(f, passed)); len(chosen) < len(passed) {
			passed = column.Pick(s.passed, passed, chosen)
		}
	}
	return passed
}

type anySelector struct {
	parts []selector
	narrowing
	failed, passed []int32
}

func (s *anySelector) choose(f *frame) []int32 {
	all := everyRow[:f.count]
	failed := all
	for _, part := range s.parts {
		chosen := part.choose(s.of(f, failed))
		if len(chosen) == len(failed) {
			return all
		}
		failed = s.without(s.failed, failed, chosen)
	}
	return s.without(s.passed, all, failed)
}
