package expr

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

// callNode runs a kernel, and keeps the rows with a NULL argument away from one that is strict.
type callNode struct {
	args   []node
	kernel kernel.Func
	call   kernel.Call
	strict bool
	// acceptsZeros says that the kernel may run on the zero words of NULLs, which is cheaper than leaving them out.
	acceptsZeros bool
	// filled is the length at which the constant arguments already stand in call, or 0.
	filled int

	// The rest is made when the first NULL comes.
	compiler compiler
	present  []int32
	gathered []column.Buffer
	result   column.Buffer
}

func (c compiler) callNode(e *Expr) node {
	e = fused(e)
	overload, err := e.overload()
	fault.Check(err)
	if overload.Identity {
		return c.node(e.Args[0])
	}
	args, out := e.Args, c.buffer()
	return &callNode{
		args: c.nodes(args), kernel: overload.Kernel, strict: !overload.SeesNulls, acceptsZeros: overload.Total && !e.touchesBoxes(), compiler: c,
		call: kernel.Call{Args: make([]column.Vector, len(args)), Out: out.Words(0), Nulls: out.Nulls(0), Heap: c.heap, Run: c.run},
	}
}

func (n *callNode) eval(f *frame) column.Vector {
	flags, values, count, filled := 0, n.call.Args[:len(n.args)], f.count, n.filled
	n.filled = 0
	for i, arg := range n.args {
		// On a batch of one row, calling a leaf would cost more than the kernel.
		value := &values[i]
		if leaf, ok := arg.(*columnNode); ok && f.rows == nil {
			source := &f.columns[leaf.index]
			value.Words, value.Nulls = source.Words[:count], source.Nulls[:min(len(source.Nulls), count)]
		} else if _, ok := arg.(*constantNode); !ok || count != filled {
			result := arg.eval(f)
			value.Words, value.Nulls = result.Words, result.Nulls
		}
		flags |= len(value.Nulls)
	}
	if flags != 0 && n.strict {
		return n.aroundNulls(count)
	}
	n.filled = count
	return n.run(count)
}

func (n *callNode) run(count int) column.Vector {
	n.call.Out, n.call.Nulls = n.call.Out[:count], n.call.Nulls[:0]
	n.kernel(&n.call)
	return column.Vector{Words: n.call.Out, Nulls: n.call.Nulls}
}

func (n *callNode) aroundNulls(count int) column.Vector {
	if n.present == nil {
		n.present, n.result = n.compiler.rows(), n.compiler.buffer()
	}
	result := column.Vector{Words: n.result.Words(count), Nulls: n.result.Nulls(count)}
	clear(result.Nulls)
	for arg := range n.call.Args {
		for i, null := range n.call.Args[arg].Nulls {
			result.Nulls[i] = column.BoolWord(result.Nulls[i])|column.BoolWord(null) != 0
		}
		n.call.Args[arg].Nulls = nil
	}
	switch {
	case !column.AnySet(result.Nulls):
		return n.run(count)
	case n.acceptsZeros:
		computed := n.run(count)
		for i, word := range computed.Words {
			result.Words[i] = word & (column.BoolWord(result.Nulls[i]) - 1)
		}
		for i, null := range computed.Nulls {
			result.Nulls[i] = result.Nulls[i] || null
		}
		return result
	}
	clear(result.Words)
	if present := unflagged(n.present, result.Nulls); len(present) > 0 {
		for arg, value := range n.call.Args {
			if arg == len(n.gathered) {
				n.gathered = append(n.gathered, n.compiler.buffer())
			}
			n.call.Args[arg] = n.gathered[arg].Gather(value, present)
		}
		scatter(result, present, n.run(len(present)))
	}
	return result
}

// unflagged returns, in out, the positions whose flag is not set.
func unflagged(out []int32, flags []bool) []int32 {
	count := 0
	for i, flag := range flags {
		out[count] = int32(i)
		count += int(column.BoolWord(!flag))
	}
	return out[:count]
}

// scatter writes values to the given positions of a vector that has null flags.
func scatter(target column.Vector, positions []int32, values column.Vector) {
	for i, word := range values.Words[:len(positions)] {
		target.Words[positions[i]], target.Nulls[positions[i]] = word, false
	}
	for i, null := range values.Nulls {
		target.Nulls[positions[i]] = null
	}
}
