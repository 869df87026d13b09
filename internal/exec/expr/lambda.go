package expr

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

var (
	transforms = []string{"list_transform", "array_transform", "list_apply", "array_apply", "apply"}
	filters    = []string{"list_filter", "array_filter", "filter"}
)

// takesLambda reports whether e is a call with a list and a lambda that lambdaNode can evaluate.
func (e *Expr) takesLambda() bool {
	return len(e.Args) >= 2 && e.Args[1].Kind == Lambda && e.Args[0].Type.ID == column.List &&
		(slices.Contains(transforms, e.Name) || slices.Contains(filters, e.Name))
}

// lambdaNode applies a lambda to the items of many lists at once.
type lambdaNode struct {
	filters    bool
	list, body node
	captures   []node
	parameters int
	compiler   compiler
	out        column.Buffer

	// The body's frame has a row for each item.
	captured []column.Vector
	inner    frame
	gathered []column.Buffer
	// items are those of all lists; owners and positions say where each comes from.
	items, results column.Vector
	owners         []int32
	positions      []int64
}

func (c compiler) lambdaNode(e *Expr) node {
	lambda, inner := e.Args[1], c
	inner.capacity = column.BatchRows
	n := &lambdaNode{
		filters: slices.Contains(filters, e.Name), list: c.node(e.Args[0]), body: inner.node(lambda.Body), captures: c.nodes(e.Args[2:]),
		parameters: lambda.Index, compiler: c, out: c.buffer(), captured: make([]column.Vector, len(e.Args)-2),
	}
	n.inner.columns = make([]column.Vector, n.parameters+len(n.captures))
	for range n.captures {
		n.gathered = append(n.gathered, inner.buffer())
	}
	return n
}

func (n *lambdaNode) eval(f *frame) column.Vector {
	lists := n.list.eval(f)
	for i, capture := range n.captures {
		n.captured[i] = capture.eval(f)
	}
	n.flatten(lists)
	n.apply()
	values := &n.results
	if n.filters {
		values = &n.items
	}
	result, from, withNulls := column.Vector{Words: n.out.Words(f.count), Nulls: lists.Nulls}, 0, column.AnySet(values.Nulls)
	for i, list := range lists.Words {
		if list == 0 {
			result.Words[i] = 0
			continue
		}
		next := from + len(column.ItemWords(list))
		to := next
		if n.filters {
			to = n.keepChosen(from, next)
		}
		if withNulls && column.AnySet(values.Nulls[from:to]) {
			var items column.Vector
			result.Words[i], items = n.compiler.heap.NewItems(to-from, true)
			copy(items.Words, values.Words[from:to])
			copy(items.Nulls, values.Nulls[from:to])
		} else {
			result.Words[i] = n.compiler.heap.PutItems(values.Words[from:to])
		}
		from = next
	}
	return result
}

func (n *lambdaNode) flatten(lists column.Vector) {
	count, arena := 0, n.compiler.run.Arena
	for _, list := range lists.Words {
		if list != 0 {
			count += len(column.ItemWords(list))
		}
	}
	for _, v := range []*column.Vector{&n.items, &n.results} {
		v.Words, v.Nulls = mem.Resize(arena, v.Words, count, purpose), mem.Resize(arena, v.Nulls, count, purpose)
		clear(v.Nulls)
	}
	n.owners, n.positions = mem.Resize(arena, n.owners, count, purpose), mem.Resize(arena, n.positions, count, purpose)
	next, words, owners, positions := 0, n.items.Words, n.owners, n.positions
	for owner, list := range lists.Words {
		n.compiler.run.Check()
		if list == 0 {
			continue
		}
		if column.HasNullFlags(list) {
			copy(n.items.Nulls[next:], column.Items(list).Nulls)
		}
		items := column.ItemWords(list)
		ownWords, ownOwners, ownPositions := words[next:][:len(items)], owners[next:][:len(items)], positions[next:][:len(items)]
		for i, item := range items {
			ownWords[i], ownOwners[i], ownPositions[i] = item, int32(owner), int64(i+1)
		}
		next += len(items)
	}
}

func (n *lambdaNode) apply() {
	for from := 0; from < len(n.owners); from += column.BatchRows {
		n.compiler.run.Check()
		to := min(from+column.BatchRows, len(n.owners))
		n.inner.columns[0] = column.Vector{Words: n.positions[from:to]}
		n.inner.columns[n.parameters-1] = column.Trimmed(n.items.Slice(from, to))
		for i, values := range n.captured {
			n.inner.columns[n.parameters+i] = n.gathered[i].Gather(values, n.owners[from:to])
		}
		n.inner.count = to - from
		results := n.body.eval(&n.inner)
		copy(n.results.Words[from:], results.Words)
		copy(n.results.Nulls[from:], results.Nulls)
	}
}

// keepChosen moves the items of a range that pass the filter to its start, and returns their end.
func (n *lambdaNode) keepChosen(from, to int) int {
	end, words, nulls := from, n.items.Words, n.items.Nulls
	for i, truth := range n.results.Words[from:to] {
		words[end], nulls[end] = words[from+i], nulls[from+i]
		end += int(truth)
	}
	return end
}
