package optimizer

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// shareSubexpressions has a Project compute once, in new Projects below it, what it would compute
// several times for each row. Macros repeat their arguments, so this can save most of the work.
func (o *optimizer) shareSubexpressions(n algebra.Node) {
	project, ok := n.(*algebra.Project)
	if !ok {
		return
	}
	s := sharing{plan: o, byFingerprint: map[fingerprint][]*subexpression{}, byNode: map[*expr.Expr]*subexpression{}}
	for _, d := range project.Definitions {
		s.count(d.Value, true)
	}
	for i, d := range project.Definitions {
		project.Definitions[i].Value, _ = s.rewrite(d.Value)
	}
	for _, level := range s.levels {
		project.Input = algebra.Extend(project.Input, level...)
	}
}

// subexpression stands for all the trees that are the same.
type subexpression struct {
	first    *expr.Expr
	args     []*subexpression
	variable bool
	uses     int
	// certain says that some use is evaluated on every row, so that computing it early adds no error.
	certain bool
	// result is the rewritten tree. It reads the shared definitions below level.
	result *expr.Expr
	level  int
}

// fingerprint narrows down the subexpressions that a tree may be the same as.
type fingerprint struct {
	name        string
	index, word int64
	first       *subexpression
}

type sharing struct {
	plan          *optimizer
	byFingerprint map[fingerprint][]*subexpression
	byNode        map[*expr.Expr]*subexpression
	// levels are the shared definitions. Each reads only the input and the levels before it.
	levels [][]algebra.Definition
}

func (s *sharing) identify(e *expr.Expr) *subexpression {
	if known := s.byNode[e]; known != nil {
		return known
	}
	sub, key := &subexpression{first: e, variable: e.Kind == expr.Column}, fingerprint{e.Name, int64(e.Index), e.Value.Word, nil}
	for _, arg := range e.Args {
		sub.args = append(sub.args, s.identify(arg))
		key.first, sub.variable = sub.args[0], sub.variable || s.byNode[arg].variable
	}
	if at := slices.IndexFunc(s.byFingerprint[key], func(other *subexpression) bool {
		return slices.Equal(other.args, sub.args) && other.first.Same(e)
	}); at >= 0 {
		sub = s.byFingerprint[key][at]
	} else {
		s.byFingerprint[key] = append(s.byFingerprint[key], sub)
	}
	s.byNode[e] = sub
	return sub
}

// count enters the arguments of a tree once, and again when the tree turns out to be certain.
func (s *sharing) count(e *expr.Expr, certain bool) {
	sub := s.identify(e)
	sub.uses++
	if sub.certain || sub.uses > 1 && !certain {
		return
	}
	sub.certain = certain
	for i, arg := range e.Args {
		s.count(arg, certain && i < len(e.Always()))
	}
}

func (s *sharing) rewrite(e *expr.Expr) (*expr.Expr, int) {
	sub := s.identify(e)
	if e.Kind != expr.Call || !sub.variable {
		return e, 0
	}
	if sub.result != nil {
		return sub.result, sub.level
	}
	args := make([]*expr.Expr, len(e.Args))
	for i, arg := range e.Args {
		var level int
		args[i], level = s.rewrite(arg)
		sub.level = max(sub.level, level)
	}
	sub.result = expr.NewCall(e.Name, e.Type, args...)
	if sub.certain && sub.uses > 1 {
		if sub.level == len(s.levels) {
			s.levels = append(s.levels, nil)
		}
		col := s.plan.NewColumn("", e.Type)
		s.levels[sub.level] = append(s.levels[sub.level], algebra.Definition{Column: col, Value: sub.result})
		sub.result, sub.level = s.plan.Ref(col), sub.level+1
	}
	return sub.result, sub.level
}
