package survey

import (
	"strings"
	"sync"

	"github.com/quiver-duckdb/quiver/internal/ast"
	"github.com/quiver-duckdb/quiver/internal/binder"
	"github.com/quiver-duckdb/quiver/internal/fault"
)

// Future is an answer that has been asked for. Calling it sends all the questions that are queued
// by then in one round, so a planner first asks everything and then starts to look.
type Future[T any] func() (T, error)

type request struct {
	question binder.Question
	answer   *binder.Answer
}

// enqueue asks no question twice, and lets one for a shape also serve as one for the plan.
func (s *Survey) enqueue(kind binder.Kind, query *ast.Node) *request {
	for _, r := range s.requests {
		has := r.question.Kind
		widens := kind == binder.ShapeApart && has == binder.PlanApart && r.answer == nil
		if (kind == has || widens || kind == binder.PlanApart && has == binder.ShapeApart) && r.question.Query.Equal(query) {
			if widens {
				r.question.Kind = kind
			}
			return r
		}
	}
	r := &request{question: binder.Question{Kind: kind, Query: query}}
	s.requests = append(s.requests, r)
	return r
}

func (s *Survey) await(r *request) binder.Answer {
	if r.answer == nil {
		for _, ask := range s.latecomers {
			ask()
		}
		round := s.requests[s.answered:]
		s.answered = len(s.requests)
		questions := make([]binder.Question, len(round))
		for i, queued := range round {
			questions[i] = queued.question
		}
		answers := s.Host.Ask(questions...)
		for i, queued := range round {
			queued.answer = &answers[i]
		}
	}
	return *r.answer
}

// BeforeEachRound registers a function that may queue more questions when a round is about to go.
func (s *Survey) BeforeEachRound(ask func()) { s.latecomers = append(s.latecomers, ask) }

// Ask queues a question. Its future fails, with an Unsupported error, if DuckDB cannot bind the
// query apart; the answer then holds the Failure.
func (s *Survey) Ask(kind binder.Kind, query *ast.Node) Future[binder.Answer] {
	r := s.enqueue(kind, query)
	return func() (binder.Answer, error) {
		answer := s.await(r)
		if answer.Failure != nil {
			return answer, unbound(answer.Failure)
		}
		return answer, nil
	}
}

func unbound(failure *binder.Failure) error {
	message, _, _ := strings.Cut(failure.Message, "\n")
	if failure.Type == "binder" {
		return fault.Unsupported("a query that does not stand alone, as when it refers to a column of an enclosing query (%s)", message)
	}
	return fault.Unsupported("a query that cannot be bound on its own (%s)", message)
}

// Shape asks for the columns of a query node, or of a table reference with its column aliases. The
// future fails unless the node is closed: it reads no lateral or outer column, and no CTE from
// that CTE's own step. The shape of a leaf takes no round beyond the first.
func (s *Survey) Shape(node *ast.Node) Future[*binder.Shape] {
	if known := s.shapes[node]; known != nil {
		return known
	}
	future := sync.OnceValues(s.askShape(node))
	s.shapes[node] = future
	return future
}

func (s *Survey) askShape(node *ast.Node) func() (*binder.Shape, error) {
	if s.IsLeaf(node) {
		s.probe()
		return func() (*binder.Shape, error) { return renamedShape(s.referenceShape(node), node), nil }
	}
	skeleton, err := s.alone(node)
	if err != nil {
		return func() (*binder.Shape, error) { return nil, err }
	}
	return s.ShapeOf(skeleton)
}

// ShapeOf asks for the columns of a skeleton.
func (s *Survey) ShapeOf(skeleton *ast.Node) Future[*binder.Shape] {
	future := s.Ask(binder.ShapeApart, skeleton)
	return func() (*binder.Shape, error) {
		answer, err := future()
		if answer.Shape != nil {
			return answer.Shape, nil
		}
		return nil, err
	}
}

// alone returns the skeleton of a closed node, in the same words for all references to one CTE.
func (s *Survey) alone(node *ast.Node) (*ast.Node, error) {
	skeleton, err := s.Skeleton(AsQuery(node), nil)
	if _, isCTE := s.references[node]; isCTE && len(node.ColumnAliases()) == 0 {
		skeleton = skeleton.Replace(map[*ast.Node]*ast.Node{node: node.As("")})
	}
	return skeleton, err
}

// renamedShape keeps the ID, so Host.Table of the result still needs the aliases: see StandIn.
func renamedShape(shape *binder.Shape, table *ast.Node) *binder.Shape {
	return &binder.Shape{ID: shape.ID, Columns: Rename(shape.Columns, table.ColumnAliases())}
}

// StandIn returns an empty table of the shape that goes by the names of a table reference.
func (s *Survey) StandIn(shape *binder.Shape, table *ast.Node) *ast.Node {
	aliases := table.ColumnAliases()
	if given := len(aliases); 0 < given && given < len(shape.Columns) {
		// Unlike a table, a table function does not number a name that an alias has taken.
		for _, c := range Rename(shape.Columns, aliases)[given:] {
			aliases = append(aliases, c.Name)
		}
	}
	return s.Host.Table(shape).As(Alias(table)).WithColumnAliases(aliases...)
}

// AsQuery returns a query node as it is, and SELECT * FROM a table reference.
func AsQuery(node *ast.Node) *ast.Node {
	if node.IsQuery() {
		return node
	}
	return ast.Select(node, ast.Star())
}
