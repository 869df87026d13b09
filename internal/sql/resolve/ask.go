package resolve

import (
	"slices"
	"strings"
	"sync"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// Future is an answer that has been asked for. Calling it sends all the questions that are queued
// by then in one round, so a planner first asks everything and then starts to look.
type Future[T any] func() (T, error)

type request struct {
	question binder.Question
	answer   *binder.Answer
	// marked says that markVolatile has seen the answer.
	marked bool
}

// enqueue asks no question twice, and lets one for a row type also serve as one for the plan.
func (s *Resolver) enqueue(kind binder.Kind, query *ast.Node) *request {
	if s.hasPlaceholders {
		query = binder.StubPlaceholders(query)
	}
	for _, r := range s.requests {
		has := r.question.Kind
		widens := kind == binder.RowTypeApart && has == binder.PlanApart && r.answer == nil
		if (kind == has || widens || kind == binder.PlanApart && has == binder.RowTypeApart) && r.question.Query.Equal(query) {
			if widens {
				r.question.Kind = kind
			}
			return r
		}
	}
	r := &request{question: binder.Question{Kind: kind, Query: query}}
	if s.hasParameters && kind != binder.RowTypeInPlace && query.Contains((*ast.Node).IsParameter) {
		// Apart from the statement, DuckDB would guess the parameter's type and lack its value.
		r.answer = &binder.Answer{Failure: &binder.Failure{Type: "parameter", Message: "it has a parameter"}}
		return r
	}
	s.requests = append(s.requests, r)
	return r
}

// remember records the plan of a query that has come with the answer to another question.
func (s *Resolver) remember(query *ast.Node, answer binder.Answer) {
	r := &request{question: binder.Question{Kind: binder.PlanApart, Query: query}, answer: &answer}
	s.requests = slices.Insert(s.requests, s.answered, r)
	s.answered++
}

func (s *Resolver) await(r *request) binder.Answer {
	if r.answer == nil {
		for _, ask := range s.beforeRound {
			ask()
		}
		round := s.requests[s.answered:]
		questions := make([]binder.Question, len(round))
		for i, queued := range round {
			questions[i] = queued.question
		}
		answers := s.Host.Ask(questions...)
		s.answered += len(round)
		for i, queued := range round {
			queued.answer = &answers[i]
		}
	}
	return *r.answer
}

// BeforeEachRound registers a function that may queue more questions when a round is about to go.
func (s *Resolver) BeforeEachRound(ask func()) { s.beforeRound = append(s.beforeRound, ask) }

// Ask queues a question. Its future fails, with an Unsupported error, if DuckDB cannot bind the
// query apart; the answer then holds the Failure.
func (s *Resolver) Ask(kind binder.Kind, query *ast.Node) Future[binder.Answer] {
	r := s.enqueue(kind, query)
	return func() (binder.Answer, error) {
		answer := s.await(r)
		if answer.Failure != nil {
			return answer, unbound(answer.Failure)
		}
		if kind != binder.OptimizedApart {
			s.markVolatile(r)
		}
		return *r.answer, nil
	}
}

func unbound(failure *binder.Failure) error {
	if failure.Type == "binder" {
		return fault.Unsupported("a query that does not stand alone, as when it refers to a column of an enclosing query")
	}
	message, _, _ := strings.Cut(failure.Message, "\n")
	return fault.Unsupported("a query that cannot be bound on its own (%s)", message)
}

// RowType asks for the columns of a query node, or of a table reference with its column aliases. The
// future fails unless the node is closed: it reads no lateral or outer column, and no CTE from
// that CTE's own step. The row type of a leaf takes no round beyond the first.
func (s *Resolver) RowType(node *ast.Node) Future[*binder.RowType] {
	if known := s.rowTypes[node]; known != nil {
		return known
	}
	future := sync.OnceValues(s.askRowType(node))
	s.rowTypes[node] = future
	return future
}

func (s *Resolver) askRowType(node *ast.Node) func() (*binder.RowType, error) {
	if s.IsLeaf(node) {
		s.probe()
		return func() (*binder.RowType, error) { return renamedRowType(s.referenceRowType(node), node), nil }
	}
	stubbed, err := s.alone(node)
	if err != nil {
		return func() (*binder.RowType, error) { return nil, err }
	}
	return s.RowTypeOf(stubbed)
}

// RowTypeOf asks for the columns of a stubbed query.
func (s *Resolver) RowTypeOf(stubbed *ast.Node) Future[*binder.RowType] {
	r := s.enqueue(binder.RowTypeApart, stubbed)
	return func() (*binder.RowType, error) {
		answer := s.await(r)
		if answer.RowType == nil {
			return nil, unbound(answer.Failure)
		}
		return answer.RowType, nil
	}
}

// alone returns the stubbed query of a closed node, in the same words for all references to one CTE.
func (s *Resolver) alone(node *ast.Node) (*ast.Node, error) {
	stubbed, err := s.Stubbed(AsQuery(node), nil)
	if _, isCTE := s.references[node]; isCTE && len(node.ColumnAliases()) == 0 {
		stubbed = stubbed.Replace(map[*ast.Node]*ast.Node{node: node.As("")})
	}
	return stubbed, err
}

// renamedRowType keeps the ID, so Host.Table of the result still needs the aliases: see StandIn.
func renamedRowType(rowType *binder.RowType, table *ast.Node) *binder.RowType {
	return &binder.RowType{ID: rowType.ID, Columns: Rename(rowType.Columns, table.ColumnAliases())}
}

// StandIn returns an empty table of the row type that goes by the names of a table reference.
func (s *Resolver) StandIn(rowType *binder.RowType, table *ast.Node) *ast.Node {
	aliases := table.ColumnAliases()
	if given := len(aliases); 0 < given && given < len(rowType.Columns) {
		// Unlike a table, a table function does not number a name that an alias has taken.
		for _, c := range Rename(rowType.Columns, aliases)[given:] {
			aliases = append(aliases, c.Name)
		}
	}
	return s.Host.Table(rowType).As(Alias(table)).WithColumnAliases(aliases...)
}

// AsQuery returns a query node as it is, and SELECT * FROM a table reference.
func AsQuery(node *ast.Node) *ast.Node {
	if node.IsQuery() {
		return node
	}
	return ast.Select(node, ast.Star())
}
