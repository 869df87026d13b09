package rcteop

import (
	"cmp"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// fixpointOf makes the stores and sinks of a recursion, and connects its anchor and its step to them.
func (inv *invocation) fixpointOf(r *algebra.Recursion) *fixpoint {
	passed := r.Candidate
	if !r.All {
		passed = r.Result
	}
	f := &fixpoint{
		Recursion: r, inv: inv, pivot: algebra.None,
		frontier: inv.newStore(passed, frontierPurpose), next: inv.newStore(passed, frontierPurpose),
	}
	f.intake = &collector{columns: passed, into: f.next}
	inv.fixpoints[r] = f
	inv.relations[algebra.Frontier{Of: r}] = f.eachEpoch(func() *column.Batch { return cmp.Or(f.piece, &f.frontier.Batch) })
	inv.relations[algebra.Recurring{Of: r}] = f.eachEpoch(f.soFar)

	into, prepare := f.newSink()
	anchor, step := project(f.anchorStreams(), prepare), project(inv.renamed(r.Step, r.Candidate), prepare)
	orderFree := f.state == nil || f.state.mergeable
	if f.isRoot() && orderFree {
		step = inv.forked(step, &f.clock)
	}
	f.anchor, f.step = inv.connect(anchor, into), inv.connect(step, into)
	for _, p := range f.anchor {
		p.inOrder = p.inOrder || !orderFree
	}
	f.adoptFedAnchor()
	return f
}

func (f *fixpoint) isRoot() bool { return f.Recursion == f.inv.plan.Root }

// eachEpoch returns a relation that changes whenever the frontier does.
func (f *fixpoint) eachEpoch(rows func() *column.Batch) *relation {
	return &relation{clocks: []*int64{&f.clock}, refill: rows}
}

// newSink returns where the rows of the anchor and the step go, and what is computed of them on the way.
func (f *fixpoint) newSink() (sink, []algebra.Definition) {
	readsItself := slices.Contains(algebra.Changing(f.Step.Node), algebra.Source(algebra.Recurring{Of: f.Recursion}))
	if f.Key != nil {
		return f.newKeyedSink(readsItself)
	}
	if readsItself {
		f.keepHistory()
	}
	if f.All {
		return f.intake, nil
	}
	f.seen = f.inv.newSieve(f.Result, f.Result, f.next)
	f.intake = &f.seen.out
	return f.seen, nil
}

func (f *fixpoint) newKeyedSink(readsItself bool) (sink, []algebra.Definition) {
	inv := f.inv
	f.state = inv.newKeyedState(f.Recursion)
	if !f.All || readsItself && len(f.state.groups.accumulators) > 0 {
		f.state.groups.watch()
	}
	if f.All {
		candidates := f.eachEpoch(func() *column.Batch { return &f.frontier.Batch })
		candidates.ordered = !f.state.mergeable
		f.fold = inv.connect(project([]stream{{source: candidates, columns: f.Candidate}}, f.Key.Prepare), f.state)
		return f.intake, nil
	}
	if readsItself {
		f.state.allowFreezing()
	}
	if f.isRoot() && inv.maxEpochs < 0 && inv.plan.Schedule.BestFirst != nil && len(f.Key.Payloads) == 1 {
		f.state.agenda = inv.newAgenda(f.state.groups)
	}
	f.changes = f.intake.open(inv.worker(0))
	return f.state, f.Key.Prepare
}

// adoptFedAnchor saves work on an anchor that is an input which nothing else reads. It is not worth
// sharing out, and under UNION ALL it is the first frontier as it stands.
func (f *fixpoint) adoptFedAnchor() {
	inv := f.inv
	scan, isScan := f.Anchor.Node.(*algebra.Scan)
	if !isScan || !f.isRoot() || inv.seeds != nil || inv.relations[scan.Source].readers != 1 {
		return
	}
	f.anchor[0].inOrder = true
	if table := inv.tables[scan.Source]; f.All && table != nil && slices.Equal(f.Anchor.Columns, scan.Outputs()) {
		f.next.Table, f.anchor = table, nil
	}
}

// anchorStreams stores the anchor of a recursion that may be split.
func (f *fixpoint) anchorStreams() []stream {
	inv := f.inv
	if f.isRoot() && inv.parent == nil && !inv.plan.Schedule.DepthFirst {
		if f.pivot = inv.plan.Schedule.Pivot; f.pivot != algebra.None {
			inv.seeds = inv.materialize(f.Anchor.Node, f.Anchor.Columns)
		}
	}
	if !f.isRoot() || inv.seeds == nil {
		return inv.renamed(f.Anchor, f.Candidate)
	}
	return []stream{{source: inv.seeds, columns: f.Candidate}}
}
