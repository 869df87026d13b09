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
// error that says what is in the way. For a table without a sample, it can share the first round.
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
		if binder.IsPlaceholder(n) {
			_, inputs := binder.ReadPlaceholder(n)
			for _, input := range inputs {
				checks = append(checks, s.Repeats(input))
			}
			return false
		}
		l := s.leaves[n]
		if l != nil {
			checks = append(checks, s.leafRepeats(l))
		}
		computes = computes || n.Sample() != nil || n.Class() == ast.ClassFunction || n.Class() == ast.ClassWindow
		return l == nil
	})
	if computes {
		stubbed, err := s.alone(node)
		if err != nil {
			return func() error { return err }
		}
		s.enqueue(binder.PlanApart, stubbed)
		checks = append(checks, func() error { return s.subqueryRepeats(stubbed, storedNames) })
	}
	return sync.OnceValue(func() error {
		for _, check := range checks {
			if err := check(); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Resolver) subqueryRepeats(stubbed *ast.Node, stored []string) error {
	const name = "a subquery"
	answer, err := s.Ask(binder.PlanApart, stubbed)()
	if err != nil {
		return s.opaque(name)
	}
	if cause := planInstability(answer.Plan, stored); cause != "" {
		return mayChange(name, cause)
	}
	// Stubs stand for all the tables that the query names, so any other is read by a macro.
	if answer.Plan.Contains(func(n *ast.Node) bool { return n.PlanTable() != "" }) {
		if cte := s.hiddenCTE(stubbed, answer.Plan); cte != "" {
			return s.opaque(cte)
		}
	}
	return nil
}

func (s *Resolver) leafRepeats(l *leaf) func() error {
	if l.repeats == nil {
		s.probe()
		if !l.isLookedUp() && !IsFile(l.source) && !readsOnlyArguments(l.source.Function()) {
			s.enqueue(binder.PlanApart, l.probe)
		}
		l.repeats = sync.OnceValue(func() error { return s.checkLeaf(l) })
	}
	return l.repeats
}

func (s *Resolver) checkLeaf(l *leaf) error {
	name := l.name()
	if s.hasVolatileArgument(l.source) {
		return mayChange(name, volatileArgument)
	}
	found := s.origin(l)
	switch found.kind {
	case fromFile, fromArguments:
		return nil
	case fromCaller:
		return s.opaque(name)
	case fromCatalog, fromMacro:
	}
	query := s.probeApart(l)
	answer, err := s.Ask(binder.PlanApart, query)()
	switch {
	case err == nil:
		if cause := planInstability(answer.Plan, nil); cause != "" {
			return mayChange(name, cause)
		}
		// The plan has the values of a table function's arguments, and not how they were computed.
		if answer.Plan.Contains(scansFunction) && s.hasVolatileArgument(s.withDefinitions(query)) {
			return mayChange(name, volatileArgument)
		}
	case readsFile(answer.Failure):
		if err := s.fileReaderRepeats(name, query, found); err != nil {
			return err
		}
	default:
		return s.opaque(name)
	}
	if found.kind == fromMacro && !s.topLevel() {
		if cte := s.hiddenCTE(query, answer.Plan); cte != "" {
			return s.opaque(cte)
		}
	}
	return nil
}

// The reasons for which rows may not repeat.
const (
	volatileArgument = "has a volatile argument"
	volatileCall     = "calls a volatile function"
	unseededSample   = "takes a sample without a seed"
)

// planInstability says why a bound plan, in which views and macros are expanded, may not repeat, or
// returns "". It does not look into the CTEs that are stored.
func planInstability(plan *ast.Node, stored []string) (cause string) {
	plan.Walk(func(n *ast.Node) bool {
		switch function := bound.FunctionName(n); {
		case cause != "":
		case n.Type() == ast.PlanMaterializedCTE && slices.Contains(stored, n.PlanCTEName()):
			cause = planInstability(n.Children()[1], stored)
			return false
		case n.PlanSamplesWithoutSeed():
			cause = unseededSample
		case bound.Volatile(function):
			cause = "calls " + function[strings.LastIndex(function, ".")+1:] + "()"
		case scansFunction(n) && !slices.Contains(selfContained, function):
			cause = "reads the table function " + function
		}
		return cause == ""
	})
	return cause
}

// scansFunction reports whether an operator of a plan reads something else than a table, a pin or a stub.
func scansFunction(n *ast.Node) bool {
	return n.IsPlanScan() && n.PlanTable() == "" && !slices.Contains([]string{binder.StubFunction, binder.PinFunction}, bound.FunctionName(n))
}

func mayChange(name, cause string) error {
	return fault.Unsupported("%s %s, so its rows may change between reads; a CTE written AS MATERIALIZED would lift this", name, cause)
}

// opaque returns the error for a name whose rows quiver knows nothing of, and keeps it for Warnings.
func (s *Resolver) opaque(name string) error {
	err := mayChange(name, "cannot be seen into")
	s.opaqueNames[name] = err
	return err
}

// Warnings returns one for each name that cannot be seen into, if that is among the given reasons for
// which something stays in DuckDB.
func (s *Resolver) Warnings(reasons string) []string {
	var warnings []string
	for name, err := range s.opaqueNames {
		if strings.Contains(reasons, err.Error()) {
			warnings = append(warnings, "quiver cannot see into "+name+", and so leaves the query to DuckDB. If its rows do not change between reads, "+
				"read it through a CTE that is written AS MATERIALIZED inside the call")
		}
	}
	slices.Sort(warnings)
	return warnings
}
