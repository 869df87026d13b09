package rcteop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// stream is a pipeline that lacks its sink.
type stream struct {
	source *relation
	// columns has a number, or None, for each column of the source.
	columns []int
	steps   []step
}

// step describes a stage, of which each worker opens its own.
type step struct {
	// prepare, unless nil, brings up to date what the stage reads.
	prepare func()
	open    func(w *worker, next stage) stage
}

// prepare brings up to date what the steps read.
func (s *stream) prepare() {
	for i := range s.steps {
		if prepare := s.steps[i].prepare; prepare != nil {
			prepare()
		}
	}
}

// open returns a worker's first stage of the stream.
func (s *stream) open(w *worker, sink stage) stage {
	for _, step := range slices.Backward(s.steps) {
		sink = step.open(w, sink)
	}
	return sink
}

func then(streams []stream, next step) []stream {
	for i := range streams {
		streams[i].steps = append(slices.Clip(streams[i].steps), next)
	}
	return streams
}

// streams returns the streams that together yield the rows of n, with the wanted columns.
func (inv *invocation) streams(n algebra.Node, wanted algebra.Set) []stream {
	below := func(child algebra.Node) []stream { return inv.streams(child, algebra.Needs(n, child, wanted)) }
	switch n := n.(type) {
	case *algebra.Scan:
		return []stream{{source: inv.relationOf(n.Source), columns: n.Columns}}
	case *algebra.Filter:
		return then(below(n.Input), filterStep(n.Conditions, wanted))
	case *algebra.Project:
		return project(below(n.Input), n.Definitions)
	case *algebra.Join:
		left, compile := below(n.Left), func() step { return inv.joinStep(n, wanted) }
		if len(algebra.Changing(n.Right)) > 0 {
			return then(left, compile())
		}
		return then(left, inv.invariantStep(n, compile))
	case *algebra.Multiway:
		return then(below(n.Input), inv.invariantStep(n, func() step { return inv.multiwayStep(n, wanted) }))
	case *algebra.Unnest:
		return then(below(n.Input), unnestStep(n, wanted.Within(n.Input.Outputs())))
	case *algebra.Union:
		var all []stream
		for _, branch := range n.Branches {
			all = append(all, inv.renamed(branch, n.Columns)...)
		}
		return all
	case *algebra.Aggregate:
		return []stream{inv.aggregate(n)}
	case *algebra.Sort:
		return []stream{inv.sort(n, wanted, column.MaxRows)}
	case *algebra.Window:
		return []stream{inv.window(n, wanted)}
	case *algebra.Limit:
		return []stream{inv.limit(n, wanted)}
	}
	fault.Raise(fault.Bug, "a plan with an unknown node %T", n)
	return nil
}

// renamed returns the streams of a branch, with its columns under other numbers.
func (inv *invocation) renamed(branch algebra.Branch, columns []int) []stream {
	return then(inv.streams(branch.Node, algebra.SetOf(branch.Columns...)), renameStep(branch.Columns, columns))
}

// collect returns a relation of the rows of n, with the given columns in order.
func (inv *invocation) collect(n algebra.Node, columns []int) *relation {
	rows := inv.newStore(columns, "an intermediate result")
	feeds := inv.streams(n, algebra.SetOf(columns...))
	into := inv.connect(feeds, &collector{columns: columns, into: rows})
	r := inv.derive(n, func() *column.Batch {
		rows.reset()
		into.run()
		return &rows.Batch
	})
	r.ordered, r.feeds, r.fed = into.ordered(), feeds, columns
	return r
}

// materialize is collect without a copy where n is stored anyway.
func (inv *invocation) materialize(n algebra.Node, columns []int) *relation {
	switch n.(type) {
	case *algebra.Scan, *algebra.Aggregate, *algebra.Sort, *algebra.Window, *algebra.Limit:
	default:
		return inv.collect(n, columns)
	}
	stored := inv.streams(n, algebra.SetOf(columns...))[0]
	view := &column.Batch{Columns: make([]column.Vector, len(columns))}
	r := inv.derive(n, func() *column.Batch {
		rows := stored.source.rows()
		for i, col := range columns {
			if col != algebra.None {
				view.Columns[i] = rows.Columns[slices.Index(stored.columns, col)]
			}
		}
		view.Rows = rows.Rows
		return view
	})
	r.ordered = stored.source.ordered
	return r
}

func (inv *invocation) aggregate(n *algebra.Aggregate) stream {
	input, columns := inv.streams(n.Input, n.Reads()), n.Outputs()
	if len(n.Calls) == 0 && len(n.Keys) > 0 {
		rows := inv.newStore(columns, "the result of DISTINCT")
		distinct := inv.newSieve(n.Keys, columns, rows)
		into := inv.connect(input, distinct)
		source := inv.derive(n, func() *column.Batch {
			rows.reset()
			distinct.seen.Reset()
			into.run()
			return &rows.Batch
		})
		source.ordered = into.ordered()
		return stream{source: source, columns: columns}
	}
	fold := inv.newFolder(&grouping{keys: n.Keys, columns: columns, calls: n.Calls, purpose: "the groups of an aggregate"})
	into := inv.connect(input, fold)
	for _, p := range into {
		// As in DuckDB, list() and the like see the result of the recursion in the order of its epochs.
		p.inOrder = p.inOrder || !fold.mergeable && p.source == inv.relations[inv.plan.Root]
	}
	return stream{columns: columns, source: inv.derive(n, func() *column.Batch {
		fold.groups.reset()
		into.run()
		fold.finish()
		return fold.groups.results()
	})}
}
