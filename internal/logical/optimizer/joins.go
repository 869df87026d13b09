package optimizer

import (
	"cmp"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// region is a tree of joins, taken apart so that it can be rebuilt as one chain of lookups that
// starts at the frontier.
type region struct {
	plan *optimizer
	// members are the inputs of its inner joins, and dependents are its other joins.
	members    []*member
	dependents []dependentJoin
	conditions []*expr.Expr

	chain algebra.Node
	known algebra.Set
	// acyclic says that the last search for a cycle found none.
	acyclic bool
}

type member struct {
	node     algebra.Node
	columns  algebra.Set
	changing []algebra.Source
}

// dependentJoin is an outer, semi, anti or mark join. It may take place wherever the columns that it needs are known.
type dependentJoin struct {
	join  *algebra.Join
	needs algebra.Set
	// constants stand for the columns that the join made before it became a semi or anti join.
	constants []algebra.Definition
}

func (o *optimizer) orderJoins(top *algebra.Join, conditions []*expr.Expr) algebra.Node {
	r := &region{plan: o, conditions: conditions}
	r.gather(top)
	r.driveFromSemiJoin()
	first := r.take(slices.MaxFunc(r.members, func(a, b *member) int {
		if r.startRank(a) != r.startRank(b) {
			return cmp.Compare(r.startRank(a), r.startRank(b))
		}
		return cmp.Compare(r.crossProducts(b), r.crossProducts(a))
	}))
	r.chain, r.known = o.place(first.node, r.takeConditions(covered(first.columns))), first.columns
	r.applyDependents(false)
	for len(r.members) > 0 {
		r.joinNext()
		r.applyDependents(false)
	}
	r.applyDependents(true)
	return r.chain
}

// joinNext extends the chain by a cycle of members, or by one.
func (r *region) joinNext() {
	if cycle := r.multiway(); cycle != nil {
		r.known = cycle.Outputs()
		r.chain = algebra.Where(cycle, fallibleLast(r.takeConditions(covered(r.known)))...)
		return
	}
	m := r.take(r.next())
	if len(equalities(r.conditions, r.known, m.columns)) == 0 {
		if at := r.alternation(m); at >= 0 {
			r.joinAlternatives(m, at)
			return
		}
		r.deriveKey(m)
	}
	r.join(m)
}

func (r *region) gather(n algebra.Node) {
	switch n := n.(type) {
	case *algebra.Filter:
		r.conditions = slices.Concat(algebra.Conjuncts(n.Conditions...), r.conditions)
		r.gather(n.Input)
		return
	case *algebra.Project:
		outputs := n.Outputs()
		fallible := func(condition *expr.Expr) bool { return condition.CanFail() && outputs.Meets(condition.Columns()) }
		if _, isScan := n.Input.(*algebra.Scan); len(n.Definitions) == 0 && (isScan || !slices.ContainsFunc(r.conditions, fallible)) {
			r.gather(n.Input)
			return
		}
	case *algebra.Join:
		if n.Kind == algebra.Inner {
			r.conditions = slices.Concat(algebra.Conjuncts(n.Conditions...), r.conditions)
			r.gather(n.Left)
			r.gather(n.Right)
			return
		}
		a := r.dependentJoinOf(n)
		r.gather(n.Left)
		r.dependents = append(r.dependents, a)
		return
	}
	r.members = append(r.members, &member{n, n.Outputs(), algebra.Changing(n)})
}

// dependentJoinOf also makes a semi or anti join of a join that a condition above only tests for a match.
func (r *region) dependentJoinOf(join *algebra.Join) dependentJoin {
	a := dependentJoin{join: join, needs: algebra.ColumnsOf(join.Conditions...).Within(join.Left.Outputs())}
	if join.Kind == algebra.Single || slices.ContainsFunc(join.Conditions, (*expr.Expr).CanFail) {
		a.needs = join.Left.Outputs()
	}
	for i, condition := range r.conditions {
		switch {
		case join.Kind == algebra.Mark && isColumn(condition, join.Mark):
			join.Kind, a.constants = algebra.Semi, []algebra.Definition{{Column: join.Mark, Value: expr.NewBool(true)}}
		case join.Kind == algebra.Mark && condition.Is(expr.Not) && isColumn(condition.Args[0], join.Mark) && neverUnknown(join):
			join.Kind, a.constants = algebra.Anti, []algebra.Definition{{Column: join.Mark, Value: expr.NewBool(false)}}
		case join.Kind == algebra.Left && condition.Is(expr.IsNull) && nullOnlyIfUnmatched(join, condition.Args[0]):
			for _, col := range join.Right.Outputs() {
				a.constants = append(a.constants, algebra.Definition{Column: col, Value: expr.NewNull(r.plan.Columns[col].Type)})
			}
			join.Kind = algebra.Anti
		default:
			continue
		}
		r.conditions = slices.Delete(slices.Clone(r.conditions), i, i+1)
		break
	}
	return a
}

func neverUnknown(join *algebra.Join) bool {
	return join.Exists || !slices.ContainsFunc(join.Conditions, func(condition *expr.Expr) bool { return !condition.Is(expr.NotDistinct) })
}

func nullOnlyIfUnmatched(join *algebra.Join, value *expr.Expr) bool {
	return slices.ContainsFunc(equalities(algebra.Conjuncts(join.Conditions...), join.Left.Outputs(), join.Right.Outputs()),
		func(eq equality) bool { return eq.condition.Is(expr.Equal) && eq.right.Same(value) })
}

// driveFromSemiJoin turns "table WHERE key IN (frontier)" around, so that an epoch looks its
// distinct keys up and does not scan the table.
func (r *region) driveFromSemiJoin() {
	if slices.ContainsFunc(r.members, func(m *member) bool { return len(m.changing) > 0 }) {
		return
	}
	for i, a := range r.dependents {
		join, changing := a.join, algebra.Changing(a.join.Right)
		conditions := algebra.Conjuncts(join.Conditions...)
		found := equalities(conditions, join.Left.Outputs(), join.Right.Outputs())
		if join.Kind != algebra.Semi || len(changing) == 0 || len(found) == 0 || len(found) < len(conditions) ||
			slices.ContainsFunc(conditions, (*expr.Expr).CanFail) {
			continue
		}
		var definitions []algebra.Definition
		var keys []int
		for _, eq := range found {
			key := r.plan.Define(&definitions, eq.right)
			keys = append(keys, key)
			r.conditions = append(r.conditions, eq.condition.Rewrite(func(e *expr.Expr) *expr.Expr {
				if e == eq.right {
					return r.plan.Ref(key)
				}
				return nil
			}))
		}
		distinct := algebra.Extend(&algebra.Aggregate{Unary: algebra.Unary{Input: algebra.Extend(join.Right, definitions...)}, Keys: keys, Carried: algebra.SetOf(keys...)}, a.constants...)
		r.members = append(r.members, &member{distinct, distinct.Outputs(), changing})
		r.dependents = slices.Delete(r.dependents, i, i+1)
		return
	}
}

func (r *region) take(m *member) *member {
	r.members = slices.DeleteFunc(r.members, func(other *member) bool { return other == m })
	return m
}

func covered(cols algebra.Set) func(*expr.Expr) bool {
	return func(condition *expr.Expr) bool { return cols.Covers(condition.Columns()) }
}

func (r *region) takeConditions(test func(*expr.Expr) bool) (taken []*expr.Expr) {
	taken, r.conditions = partition(r.conditions, test)
	return taken
}

func (r *region) join(m *member) {
	r.known = r.known.With(m.columns...)
	join := &algebra.Join{Kind: algebra.Inner, Left: r.chain, Right: m.node, Conditions: r.takeConditions(covered(r.known))}
	r.plan.chooseKeys(join)
	r.chain, join.Conditions = algebra.Where(join, join.Conditions...), nil
}

// applyDependents applies the dependent joins that are ready. One that keeps every row waits until something
// reads its columns, or until the end.
func (r *region) applyDependents(atEnd bool) {
	for {
		read := algebra.ColumnsOf(r.conditions...)
		for _, a := range r.dependents {
			read = read.With(a.needs...)
		}
		at := slices.IndexFunc(r.dependents, func(a dependentJoin) bool {
			filters := a.join.Kind == algebra.Semi || a.join.Kind == algebra.Anti
			fallible := a.join.Kind == algebra.Single || slices.ContainsFunc(a.join.Conditions, (*expr.Expr).CanFail)
			return r.known.Covers(a.needs) && (atEnd || filters && !fallible || read.Meets(a.join.Added()))
		})
		if at < 0 {
			return
		}
		a := r.dependents[at]
		r.dependents = slices.Delete(r.dependents, at, at+1)
		a.join.Left = r.chain
		r.plan.chooseKeys(a.join)
		r.chain = algebra.Extend(a.join, a.constants...)
		r.known = r.chain.Outputs()
		r.chain = algebra.Where(r.chain, fallibleLast(r.takeConditions(covered(r.known)))...)
	}
}
