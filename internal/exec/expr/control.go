package expr

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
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
	if values, ok := attempt(n.arg, f); ok {
		return values
	}
	result := n.result(f.count)
	for i := range f.count {
		n.run.Check()
		row := everyRow[i : i+1]
		if values, ok := attempt(n.arg, n.of(f, row)); ok {
			scatter(result, row, values)
		} else {
			result.Words[i], result.Nulls[i] = 0, true
		}
	}
	return result
}
