package algebra

import (
	"cmp"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// region is a tree of joins, taken apart so that it can be rebuilt as one chain of lookups that
// starts at the frontier.
type region struct {
	plan *Plan
	// members are the inputs of its inner joins, and attachments are its other joins.
	members     []*member
	attachments []attachment
	conditions  []*expr.Expr

	chain Node
	known Set
	// acyclic says that the last search for a cycle found none.
	acyclic bool
}

type member struct {
	node     Node
	columns  Set
	changing []Source
}

// attachment is a join that may take place wherever the columns that it awaits are known.
type attachment struct {
	join   *Join
	awaits Set
	// constants stand for the columns that the join made before it became a semi or anti join.
	constants []Definition
}

func (p *Plan) orderJoins(top *Join, conditions []*expr.Expr) Node {
	r := &region{plan: p, conditions: conditions}
	r.gather(top)
	r.driveFromSemiJoin()
	first := r.take(slices.MaxFunc(r.members, func(a, b *member) int {
		if a.drive() != b.drive() {
			return cmp.Compare(a.drive(), b.drive())
		}
		return cmp.Compare(r.products(b), r.products(a))
	}))
	r.chain, r.known = p.place(first.node, r.takeConditions(covered(first.columns))), first.columns
	for r.attach(false); len(r.members) > 0; r.attach(false) {
		if r.joinCycle() {
			continue
		}
		if m := r.take(r.next()); !r.joinAlternatives(m) {
			r.join(m)
		}
	}
	r.attach(true)
	return r.chain
}

func (r *region) gather(n Node) {
	switch n := n.(type) {
	case *Filter:
		r.conditions = slices.Concat(simplify(n.Conditions), r.conditions)
		r.gather(n.Input)
		return
	case *Project:
		outputs := n.Outputs()
		risky := func(condition *expr.Expr) bool { return condition.CanFail() && outputs.Meets(condition.Columns()) }
		if _, isScan := n.Input.(*Scan); len(n.Definitions) == 0 && (isScan || !slices.ContainsFunc(r.conditions, risky)) {
			r.gather(n.Input)
			return
		}
	case *Join:
		if n.Kind == Inner {
			r.conditions = slices.Concat(simplify(n.Conditions), r.conditions)
			r.gather(n.Left)
			r.gather(n.Right)
			return
		}
		a := r.attachmentOf(n)
		r.gather(n.Left)
		r.attachments = append(r.attachments, a)
		return
	}
	r.members = append(r.members, &member{n, n.Outputs(), Changing(n)})
}

// attachmentOf also makes a semi or anti join of a join that a condition above only tests for a match.
func (r *region) attachmentOf(join *Join) attachment {
	a := attachment{join: join, awaits: columnsOf(join.Conditions...).Within(join.Left.Outputs())}
	if join.Kind == Single || slices.ContainsFunc(join.Conditions, (*expr.Expr).CanFail) {
		a.awaits = join.Left.Outputs()
	}
	for i, condition := range r.conditions {
		switch {
		case join.Kind == Mark && isColumn(condition, join.Mark):
			join.Kind, a.constants = Semi, []Definition{{join.Mark, expr.NewBool(true)}}
		case join.Kind == Mark && condition.Is(expr.Not) && isColumn(condition.Args[0], join.Mark) && neverUnknown(join):
			join.Kind, a.constants = Anti, []Definition{{join.Mark, expr.NewBool(false)}}
		case join.Kind == Left && condition.Is(expr.IsNull) && nullOnlyIfUnmatched(join, condition.Args[0]):
			for _, col := range join.Right.Outputs() {
				a.constants = append(a.constants, Definition{col, expr.NewNull(r.plan.Columns[col].Type)})
			}
			join.Kind = Anti
		default:
			continue
		}
		r.conditions = slices.Delete(slices.Clone(r.conditions), i, i+1)
		break
	}
	return a
}

func neverUnknown(join *Join) bool {
	return join.Exists || !slices.ContainsFunc(join.Conditions, func(condition *expr.Expr) bool { return !condition.Is(expr.NotDistinct) })
}

func nullOnlyIfUnmatched(join *Join, value *expr.Expr) bool {
	return slices.ContainsFunc(equalities(simplify(join.Conditions), join.Left.Outputs(), join.Right.Outputs()),
		func(eq equality) bool { return eq.condition.Is(expr.Equal) && eq.right.Same(value) })
}

// driveFromSemiJoin turns "table WHERE key IN (frontier)" around, so that an epoch looks its
// distinct keys up and does not scan the table.
func (r *region) driveFromSemiJoin() {
	if slices.ContainsFunc(r.members, func(m *member) bool { return len(m.changing) > 0 }) {
		return
	}
	for i, a := range r.attachments {
		join, changing := a.join, Changing(a.join.Right)
		conditions := simplify(join.Conditions)
		found := equalities(conditions, join.Left.Outputs(), join.Right.Outputs())
		if join.Kind != Semi || len(changing) == 0 || len(found) == 0 || len(found) < len(conditions) ||
			slices.ContainsFunc(conditions, (*expr.Expr).CanFail) {
			continue
		}
		var definitions []Definition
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
		distinct := Extend(&Aggregate{Unary: Unary{Extend(join.Right, definitions...)}, Keys: keys, Carried: SetOf(keys...)}, a.constants...)
		r.members = append(r.members, &member{distinct, distinct.Outputs(), changing})
		r.attachments = slices.Delete(r.attachments, i, i+1)
		return
	}
}

// drive ranks a member as the start of the chain. The others are indexed, which costs least if
// they do not change, or are small.
func (m *member) drive() int {
	switch {
	case len(m.changing) == 0 && single(m.node):
		return 0
	case len(m.changing) == 0:
		return 1
	case single(m.node):
		return 2
	case slices.ContainsFunc(m.changing, func(s Source) bool { _, is := s.(Frontier); return is }):
		return 4
	}
	return 3
}

// products counts the members that change and would join without a key in a chain that starts at first.
func (r *region) products(first *member) int {
	trial := &region{plan: r.plan, members: slices.Clone(r.members), conditions: r.conditions, known: first.columns}
	count := 0
	for trial.take(first); len(trial.members) > 0; {
		m := trial.take(trial.next())
		if len(m.changing) > 0 && len(equalities(trial.conditions, trial.known, m.columns)) == 0 {
			count++
		}
		trial.known = trial.known.With(m.columns...)
		trial.takeConditions(covered(trial.known))
	}
	return count
}

// single reports whether n is known to have at most one row.
func single(n Node) bool {
	switch n := n.(type) {
	case *Scan:
		input, isInput := n.Source.(*Input)
		return n.Source == OneRow{} || isInput && input.Single
	case *Aggregate:
		return len(n.Keys) == 0
	case *Limit:
		return n.Count <= 1
	case *Project:
		return single(n.Input)
	case *Filter:
		return single(n.Input)
	}
	return false
}

// next picks the member to join: one row that lets a condition apply, else the one with the most
// keys, else one that gives another its keys.
func (r *region) next() *member {
	const oneRowRank, keyRank = 1 << 20, 4
	rank := func(m *member) int {
		both := r.known.With(m.columns...)
		applies := slices.ContainsFunc(r.conditions, covered(both))
		if single(m.node) && applies {
			return oneRowRank
		}
		rank := keyRank * len(equalities(r.conditions, r.known, m.columns))
		if rank == 0 && r.alternation(m) >= 0 {
			return keyRank
		}
		if rank == 0 && slices.ContainsFunc(r.members, func(other *member) bool {
			return other != m && len(equalities(r.conditions, both, other.columns)) > 0
		}) {
			rank = 2
		}
		if applies {
			rank++
		}
		if rank == 0 && len(m.changing) > 0 {
			return -1 // a later member may still give it a key
		}
		return rank
	}
	best := slices.MaxFunc(r.members, func(a, b *member) int { return cmp.Compare(rank(a), rank(b)) })
	if rank(best) == oneRowRank || len(best.changing) > 0 {
		return best
	}
	// The data may show that another input, with a key or a key to give, has far fewer matches.
	const farFewer = 2
	for _, m := range r.members {
		if m != best && len(m.changing) == 0 && rank(m) > 1 && r.alternation(best) < 0 {
			if r.plan.guessed = true; r.plan.fanOut != nil && farFewer*r.fanOutOf(m) < r.fanOutOf(best) {
				best = m
			}
		}
	}
	return best
}

func (r *region) take(m *member) *member {
	r.members = slices.DeleteFunc(r.members, func(other *member) bool { return other == m })
	return m
}

func covered(cols Set) func(*expr.Expr) bool {
	return func(condition *expr.Expr) bool { return cols.Covers(condition.Columns()) }
}

func (r *region) takeConditions(test func(*expr.Expr) bool) (taken []*expr.Expr) {
	taken, r.conditions = partition(r.conditions, test)
	return taken
}

func (r *region) join(m *member) {
	r.known = r.known.With(m.columns...)
	join := &Join{Kind: Inner, Left: r.chain, Right: m.node, Conditions: r.takeConditions(covered(r.known))}
	r.plan.chooseKeys(join)
	r.chain, join.Conditions = Where(join, join.Conditions...), nil
}

// attach applies the attachments that are ready. One that keeps every row waits until something
// reads its columns, or until the end.
func (r *region) attach(atEnd bool) {
	for {
		read := columnsOf(r.conditions...)
		for _, a := range r.attachments {
			read = read.With(a.awaits...)
		}
		at := slices.IndexFunc(r.attachments, func(a attachment) bool {
			filters := a.join.Kind == Semi || a.join.Kind == Anti
			risky := a.join.Kind == Single || slices.ContainsFunc(a.join.Conditions, (*expr.Expr).CanFail)
			return r.known.Covers(a.awaits) && (atEnd || filters && !risky || read.Meets(a.join.added()))
		})
		if at < 0 {
			return
		}
		a := r.attachments[at]
		r.attachments = slices.Delete(r.attachments, at, at+1)
		a.join.Left = r.chain
		r.plan.chooseKeys(a.join)
		r.chain = Extend(a.join, a.constants...)
		r.known = r.chain.Outputs()
		r.chain = Where(r.chain, inSafeOrder(r.takeConditions(covered(r.known)))...)
	}
}
