package expr

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/simd"
)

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
	combine := simd.And
	if e.Is(Or) {
		combine = simd.Or
	}
	var parts []selector
	for args := e.Args; len(args) > 0; {
		count := 1
		for count < len(args) && c.isTrivial(args[0]) && c.isTrivial(args[count]) {
			count++
		}
		if count == 1 {
			parts = append(parts, c.selector(args[0]))
		} else {
			parts = append(parts, &truthSelector{&junctionNode{c.nodes(args[:count]), combine, c.buffer()}, c.rows()})
		}
		args = args[count:]
	}
	if len(parts) == 1 {
		return parts[0]
	}
	if e.Is(And) {
		return &allSelector{parts, c.narrowing(), c.rows()}
	}
	return &anySelector{parts, c.narrowing(), c.rows(), c.rows()}
}

// isTrivial reports whether testing a condition on all rows is safe, and cheaper than picking some for it.
func (c compiler) isTrivial(condition *Expr) bool {
	return c.costs.of(condition) <= 2 && !condition.CanFail()
}

// junctionNode is AND or OR for a filter, to which NULL is as good as FALSE.
type junctionNode struct {
	parts   []node
	combine func(out, a, b []int64)
	out     column.Buffer
}

func (n *junctionNode) eval(f *frame) column.Vector {
	truths, out := n.parts[0].eval(f).Words, n.out.Words(f.count)
	for _, part := range n.parts[1:] {
		n.combine(out, truths, part.eval(f).Words)
		truths = out
	}
	return column.Vector{Words: truths}
}

type truthSelector struct {
	truth node
	rows  []int32
}

func (s *truthSelector) choose(f *frame) []int32 {
	return simd.Select(s.rows, s.truth.eval(f).Words) // the word of a NULL is that of FALSE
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
