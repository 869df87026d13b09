package resolve

import (
	"slices"
	"strings"
	"sync"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
)

// Repeats asks whether a closed query node or table reference gives the same rows each time that it
// is read in one statement. Like a Future, the result waits for the answer: nil, or an Unsupported
// error that says what is in the way. For a leaf without a sample, it can share the first round.
func (s *Resolver) Repeats(node *ast.Node) func() error {
	stored := func(cte *CTE) bool { return cte.Materialization() == ast.MaterializeAlways }
	outside, err := s.outsideCTEs(node, nil, func(cte *CTE) bool { return !stored(cte) })
	if err != nil {
		return func() error { return err }
	}
	parts, storedNames := []*ast.Node{node}, []string(nil)
	for _, cte := range outside {
		if stored(cte) {
			storedNames = append(storedNames, cte.Name)
		} else {
			parts = append(parts, cte.Query())
		}
	}
	var checks []func() error
	computes := false
	ast.List(parts...).Walk(func(n *ast.Node) bool {
		l := s.leaves[n]
		if l != nil {
			checks = append(checks, s.leafRepeats(l))
		}
		computes = computes || n.Get("sample") != nil || n.Class() == ast.ClassFunction || n.Class() == ast.ClassWindow
		return l == nil
	})
	if computes {
		stubbed, err := s.alone(node)
		if err != nil {
			return func() error { return err }
		}
		checks = append(checks, s.planRepeats("a subquery", stubbed, storedNames))
	}
	return func() error {
		for _, check := range checks {
			if err := check(); err != nil {
				return err
			}
		}
		return nil
	}
}

func (s *Resolver) leafRepeats(l *leaf) func() error {
	if l.repeats != nil {
		return l.repeats
	}
	s.probe()
	function := l.source.Get("function")
	volatile := function.Contains(func(n *ast.Node) bool { return n.Class() == ast.ClassFunction && bound.Volatile(ast.Fold(n.Name())) })
	switch {
	case volatile:
		l.repeats = func() error { return mayChange(function.Name(), "has a volatile argument") }
	case IsFile(l.source) || readsOnlyArguments(function):
		l.repeats = func() error { return nil }
	default:
		inCatalog := s.planRepeats(Alias(l.source), l.probe, nil)
		l.repeats = func() error {
			if _, seen := s.leafRowType(l); seen.isCTE {
				return mayChange(Alias(l.source), "cannot be seen into")
			}
			if found, foreign := s.foreignSchema(l); foreign {
				return s.planRepeats(Alias(l.source), ast.Select(ast.Table(found[0], found[1], l.source.Name()), ast.Star()), nil)()
			}
			return inCatalog()
		}
	}
	return l.repeats
}

// InCatalog reports whether all leaves have turned out to be series, or tables and views that read no file.
// DuckDB prints the plan of no other.
func (s *Resolver) InCatalog() bool {
	return !slices.ContainsFunc(s.distinct, func(l *leaf) bool {
		if name := ast.Fold(l.source.Get("function").Name()); name == "range" || name == "generate_series" {
			return false
		}
		planned := slices.ContainsFunc(s.requests[:s.answered], func(r *request) bool { return r.answer.Plan != nil && r.question.Query == l.probe })
		if !planned {
			return true
		}
		_, seen := s.leafRowType(l)
		_, foreign := s.foreignSchema(l)
		return seen.isCTE || foreign
	})
}

// planRepeats looks through a bound plan, in which views and macros are expanded, but not into the
// CTEs that are stored.
func (s *Resolver) planRepeats(name string, query *ast.Node, stored []string) func() error {
	future := s.Ask(binder.PlanApart, query)
	return sync.OnceValue(func() error {
		answer, err := future()
		if err != nil {
			return mayChange(name, "cannot be seen into")
		}
		var visit func(n *ast.Node) bool
		visit = func(n *ast.Node) bool {
			if children := n.List("children"); len(children) == 2 && slices.Contains(stored, n.Text("ctename")) &&
				n.Type() == "LOGICAL_MATERIALIZED_CTE" {
				children[1].Walk(visit)
				return false
			}
			if cause := instability(n); cause != "" && err == nil {
				err = mayChange(name, cause)
			}
			return err == nil
		}
		answer.Plan.Walk(visit)
		return err
	})
}

// instability says why one node of a bound plan may not repeat, or returns "".
func instability(n *ast.Node) string {
	if sample := n.Get("sample_options"); sample != nil && !sample.Flag("repeatable") {
		return "takes a sample without a seed"
	}
	path := n.Get("qname").Texts("path")
	if len(path) == 0 {
		return ""
	}
	if function := path[len(path)-1]; bound.Volatile(function) {
		return "calls " + function + "()"
	} else if strings.HasPrefix(function, "quiver_internal") && function != binder.StubFunction {
		return "cannot be seen into"
	}
	return ""
}

func mayChange(name, cause string) error {
	return fault.Unsupported("%s %s, so its rows may change between reads; a CTE written AS MATERIALIZED would lift this", name, cause)
}
