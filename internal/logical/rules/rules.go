// Package rules rewrites a recursion so that it computes only what the query reads.
//
// Each rule has its argument beside it, and takes the facts that it needs from package proof. A rule
// keeps errors and endless recursions: it leaves rows uncomputed only where proof.Harmless holds.
package rules

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/tuning"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/logical/proof"
)

// rule is one rewrite.
type rule struct {
	// name is shown in explanations and profiles.
	name string
	// match returns the change that the rule would make to a plan, or nil if it does not apply.
	match func(*rewriter) (apply func())
	// keepsEpochs says that the rule changes no epoch.
	keepsEpochs bool
}

// all are the rules, in the order in which each is tried once.
var all = []rule{
	{name: "list_distinct sorts", match: (*rewriter).sortDistinctLists, keepsEpochs: true},
	{name: "the outer filter bounds the search", match: (*rewriter).restrict},
	{name: "the closure is linear", match: (*rewriter).linearize},
	{name: "UNION needs no DISTINCT before it", match: (*rewriter).dropDistinct, keepsEpochs: true},
	{name: "joins with recurring start from its new rows", match: (*rewriter).semiNaive, keepsEpochs: true},
	{name: "paths are not kept", match: (*rewriter).dropPaths},
	{name: "the aggregate is computed backward", match: (*rewriter).backward},
	{name: "only the best of like rows goes on", match: (*rewriter).keepBest},
	{name: "the search stops at what is sought", match: (*rewriter).cutOff},
	{name: "the last step has the outer filter", match: (*rewriter).filterLastStep},
	{name: "a table is aggregated before its join", match: (*rewriter).aggregateEagerly, keepsEpochs: true},
	{name: "equal rows merge", match: (*rewriter).mergeRows, keepsEpochs: true},
}

// rewriter is a plan with the facts about its present form.
type rewriter struct {
	*algebra.Plan
	facts   *proof.Facts
	data    algebra.Statistics
	choices tuning.Rewrite
}

// Apply rewrites, in place, a plan that is pruned and not yet optimized.
func Apply(p *algebra.Plan, data algebra.Statistics, choices tuning.Rewrite) {
	w := &rewriter{Plan: p, facts: proof.New(p, data), data: data, choices: choices}
	for _, r := range all {
		if p.CountsEpochs && !r.keepsEpochs {
			continue
		}
		if apply := r.match(w); apply != nil {
			apply()
			p.Prune()
			p.Rewrites = append(slices.Clip(p.Rewrites), r.name)
			w.facts = proof.New(p, data)
		}
	}
}
