package rcteop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/index"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
	"github.com/quiver-duckdb/quiver/rcteop/internal/sink"
)

// compiler turns the algebra into the pipelines of one executor.
type compiler struct {
	exec       *pipeline.Executor
	maxEpochs  int64
	invariants invariants
	indexes    *index.Catalog
	relations  map[algebra.Source]*pipeline.Relation
	fixpoints  map[*algebra.Recursion]*fixpoint
}

func newCompiler(exec *pipeline.Executor, maxEpochs int64, invariants invariants) *compiler {
	return &compiler{
		exec: exec, maxEpochs: maxEpochs, invariants: invariants, indexes: index.NewCatalog(exec),
		relations: map[algebra.Source]*pipeline.Relation{algebra.OneRow{}: {Stored: &column.Batch{Rows: 1}}},
		fixpoints: map[*algebra.Recursion]*fixpoint{},
	}
}

// streams returns the streams that together yield the rows of n, with the wanted columns.
func (c *compiler) streams(n algebra.Node, wanted algebra.Set) []pipeline.Stream {
	below := func(child algebra.Node) []pipeline.Stream { return c.streams(child, algebra.Needs(n, child, wanted)) }
	switch n := n.(type) {
	case *algebra.Scan:
		return []pipeline.Stream{{Source: c.relationOf(n.Source), Columns: n.Columns}}
	case *algebra.Filter:
		return pipeline.Then(c.filterInput(n, wanted), pipeline.Filter(n.Conditions, wanted))
	case *algebra.Project:
		return pipeline.Project(below(n.Input), n.Definitions)
	case *algebra.Join:
		return pipeline.Then(below(n.Left), c.join(n, wanted))
	case *algebra.Multiway:
		return pipeline.Then(below(n.Input), c.multiway(n, wanted))
	case *algebra.Unnest:
		return pipeline.Then(below(n.Input), pipeline.Unnest(n, wanted.Within(n.Input.Outputs())))
	case *algebra.Union:
		var all []pipeline.Stream
		for _, branch := range n.Branches {
			all = append(all, c.renamed(branch, n.Columns)...)
		}
		return all
	case *algebra.Aggregate:
		return []pipeline.Stream{c.aggregate(n)}
	case *algebra.Sort:
		return []pipeline.Stream{c.sort(n, wanted, column.MaxRows)}
	case *algebra.Window:
		return []pipeline.Stream{c.window(n, wanted)}
	case *algebra.Limit:
		return []pipeline.Stream{c.limit(n, wanted)}
	}
	fault.Raise(fault.Bug, "a plan with an unknown node %T", n)
	return nil
}

// renamed returns the streams of a branch, with its columns under other numbers.
func (c *compiler) renamed(branch algebra.Branch, columns []int) []pipeline.Stream {
	return pipeline.Then(c.streams(branch.Node, algebra.SetOf(branch.Columns...)), pipeline.Rename(branch.Columns, columns))
}

// relationOf returns the rows of a source for one more reader.
func (c *compiler) relationOf(source algebra.Source) *pipeline.Relation {
	if c.relations[source] == nil {
		switch source := source.(type) {
		case *algebra.Shared:
			c.relations[source] = c.materialize(source.Query.Node, source.Query.Columns)
		case *algebra.Recursion:
			f := c.newFixpoint(source, c.renamed(source.Anchor, source.Candidate), noLog{})
			c.relations[source] = c.derive(&algebra.Scan{Source: source}, f.complete)
		}
	}
	c.relations[source].Readers++
	return c.relations[source]
}

// derive returns a relation that changes when the rows of n may.
func (c *compiler) derive(n algebra.Node, refill func() *column.Batch) *pipeline.Relation {
	r := &pipeline.Relation{Refill: refill}
	for _, source := range algebra.Changing(n) {
		r.Clocks = append(r.Clocks, c.relations[source].Clocks...)
	}
	return r
}

// collect returns a relation of the rows of n, with the given columns in order.
func (c *compiler) collect(n algebra.Node, columns []int) *pipeline.Relation {
	rows := sink.NewStore(c.exec, columns, "an intermediate result")
	streams := c.streams(n, algebra.SetOf(columns...))
	into := c.exec.Connect(streams, &sink.Collector{Columns: columns, Into: rows})
	r := c.derive(n, func() *column.Batch {
		rows.Reset()
		into.Run()
		return &rows.Batch
	})
	r.Ordered, r.Streams, r.StreamColumns = into.Ordered(), streams, columns
	return r
}

// materialize is collect without a copy where n is stored anyway.
func (c *compiler) materialize(n algebra.Node, columns []int) *pipeline.Relation {
	switch n.(type) {
	case *algebra.Scan, *algebra.Aggregate, *algebra.Sort, *algebra.Window, *algebra.Limit:
	default:
		return c.collect(n, columns)
	}
	stored := c.streams(n, algebra.SetOf(columns...))[0]
	view := &column.Batch{Columns: make([]column.Vector, len(columns))}
	r := c.derive(n, func() *column.Batch {
		rows := stored.Source.Rows()
		for i, col := range columns {
			if col != algebra.None {
				view.Columns[i] = rows.Columns[slices.Index(stored.Columns, col)]
			}
		}
		view.Rows = rows.Rows
		return view
	})
	r.Ordered = stored.Source.Ordered
	return r
}

func (c *compiler) aggregate(n *algebra.Aggregate) pipeline.Stream {
	if len(n.Calls) == 0 && len(n.Keys) > 0 {
		return c.distinct(n)
	}
	columns, input := n.Outputs(), c.streams(n.Input, n.Reads())
	groups := sink.NewAggregate(c.exec, sink.Grouping{
		Keys: n.Keys, Columns: columns, Calls: n.Calls, OneStream: len(input) == 1, Purpose: "the groups of an aggregate",
	})
	into := c.exec.Connect(input, groups)
	for _, p := range into {
		// As in DuckDB, list() and the like see the result of the recursion in the order of its epochs.
		p.InOrder = p.InOrder || !groups.Mergeable() && p.Source == c.relations[c.exec.Plan.Root]
	}
	return pipeline.Stream{Columns: columns, Source: c.derive(n, func() *column.Batch {
		groups.Reset()
		into.Run()
		groups.Finish()
		return groups.Results()
	})}
}

func (c *compiler) distinct(n *algebra.Aggregate) pipeline.Stream {
	columns := n.Outputs()
	rows := sink.NewStore(c.exec, columns, "the result of DISTINCT")
	distinct := sink.NewDistinct(c.exec, n.Keys, &sink.Collector{Columns: columns, Into: rows})
	into := c.exec.Connect(c.streams(n.Input, n.Reads()), distinct)
	source := c.derive(n, func() *column.Batch {
		rows.Reset()
		distinct.Reset()
		into.Run()
		return &rows.Batch
	})
	source.Ordered = into.Ordered()
	return pipeline.Stream{Source: source, Columns: columns}
}
