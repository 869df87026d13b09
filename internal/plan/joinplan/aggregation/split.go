package aggregation

import (
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// Split is an aggregation in two stages, both of them SQL. Any part of the rows may be grouped by the
// Consumer's entries; the Consumer then reads those, and each of Partials under its ColumnName.
type Split struct {
	// Partials are resolved calls of aggregates.
	Partials []*ast.Node
	Consumer block.Consumer
}

// Split returns nil if the summary, which may be nil itself, needs every row.
func (s *Summary) Split() *Split {
	if s == nil || !s.receive() {
		return nil
	}
	// Each expression is still evaluated on just the rows on which it was.
	s.computeColumns(func(block.Value, typing.Expression) bool { return true })
	split := &Split{}
	finishers := map[*ast.Node]*ast.Node{}
	for _, c := range s.calls {
		var finisher *ast.Node
		if c.isDecomposable() {
			finisher = c.combined(sqlPartials{split, c.resolved}, nil)
		} else if c.ignoresDuplicates() {
			finisher = c.written
		}
		if finisher == nil {
			return nil
		}
		finishers[c.written] = finisher.As(c.written.Alias())
	}
	split.Consumer = s.finishedBy(finishers)
	if !seq.All(split.Consumer.Entries, func(e *block.Entry) bool { return s.Groupable(e.Field.Column().Type) }) {
		return nil
	}
	return split
}

// sqlPartials are the partial results of a call in the first stage of a Split.
type sqlPartials struct {
	split *Split
	call  *ast.Node
}

func (p sqlPartials) add(call *ast.Node) *ast.Node {
	return ast.Column(block.JoinAlias, ColumnName(seq.AddFunc(&p.split.Partials, call, call.Equal)))
}

func (p sqlPartials) own() *ast.Node { return p.add(p.call) }

func (p sqlPartials) sumAndCount() (sum, count, scale *ast.Node) {
	over := func(name string) *ast.Node {
		return ast.Builtin(name, p.call.Arguments()...).WithFilter(p.call.Filter())
	}
	return p.add(over("sum")), p.add(over("count")), nil
}
