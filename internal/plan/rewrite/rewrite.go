// Package rewrite decides what becomes of a user's query: which parts run on quiver's operators,
// and why the others stay with DuckDB.
//
// Every call is offered to both planners, one after the other (compose.go). What the first has taken is a
// placeholder to the second, and becomes an operation of the host only when all is settled (install.go).
package rewrite

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// Plan returns the query that DuckDB runs in the place of a call. In force, and for a recursion with a limit of epochs, it
// returns an Unsupported error that names the construct in the way.
func Plan(host binder.Host, call binder.Call) (binder.Outcome, error) {
	if call.Mode == binder.Native {
		return native(call, binder.Outcome{}, "the mode is 'native'"), nil
	}
	r := &rewriter{Host: host, call: call}
	r.insists = call.Mode == binder.Force || call.MaxEpochs >= 0 && call.Query.Contains(func(n *ast.Node) bool { return n.Type() == ast.QueryRecursive })
	err := fault.Catch(r.run)
	switch {
	case err == nil || fault.ClassOf(err) != fault.NotImplemented:
		return r.outcome, err
	case !r.insists:
		return native(call, r.outcome, err.Error()), nil
	}
	// A query that is wrong gets DuckDB's own error, which this question raises.
	host.Ask(binder.Question{Kind: binder.RowTypeInPlace, Query: call.Query})
	return binder.Outcome{}, fault.Unsupported("mode is force, but quiver cannot run this query: %s", err)
}

// rewriter plans one call. It is the Host of its planners, and keeps the operations that they install.
type rewriter struct {
	binder.Host
	call       binder.Call
	outcome    binder.Outcome
	operations []binder.Operation
	// insists says that the call fails if the query has to stay in DuckDB, which knows no limit of epochs.
	insists bool
}

func (r *rewriter) run() {
	fault.Check(checkSettings(r))
	s := resolve.New(r, r.call.Query)
	refusal := r.compose(s)
	// A recursion that is written in the query is the one that the user means.
	if r.outcome.Query == nil && (!hasRecursion(s) || r.forcesJoin(s)) {
		s, refusal = r.planThroughViews(s, refusal)
	}
	r.outcome.Warnings = append(r.outcome.Warnings, s.Warnings(reasons(refusal, r.outcome.Notes))...)
	fault.Check(refusal)
	if r.outcome.Query == nil {
		r.outcome.Query, r.outcome.Settled = r.call.Query, true
		return
	}
	// These checks come last so that a query which stays in DuckDB does not pay for them.
	notes := r.outcome.Notes
	r.outcome.Notes = nil // they describe operators that a failed check takes back
	fault.Check(s.CheckVirtualColumns())
	if !r.insists {
		fault.Check(s.CheckCorrelation())
	}
	fault.Check(s.CheckSearchPath())
	fault.Check(s.CheckOverloads())
	r.outcome.Query = r.installAll(s.RestoreNames(r.outcome.Query))
	fault.Check(binder.CheckDepth(r.outcome.Query))
	r.outcome.Notes, r.outcome.Settled = notes, s.InCatalog()
}

// planThroughViews plans again with the views written out that hold a join or a recursion. If there
// are none, it returns its arguments.
func (r *rewriter) planThroughViews(s *resolve.Resolver, refusal error) (*resolve.Resolver, error) {
	expanded, kept := s.ExpandViews()
	if expanded != nil {
		return expanded, r.compose(expanded)
	}
	if len(kept) > 0 && !resolve.HasJoinOrRecursion(s.Query) {
		r.outcome.Warnings = append(r.outcome.Warnings, "quiver cannot plan through the view "+strings.Join(kept, " or ")+
			", and so leaves it to DuckDB. Write its query in the call, or the call in the view")
	}
	return s, refusal
}

// reasons returns the text of all that a planner had against a query.
func reasons(refusal error, notes []operator.Note) string {
	var texts []string
	if refusal != nil {
		texts = append(texts, refusal.Error())
	}
	for _, note := range notes {
		texts = append(texts, note.Text)
	}
	return strings.Join(texts, "\n")
}

// native leaves the whole query to DuckDB, and keeps what a planner had to say of it.
func native(call binder.Call, said binder.Outcome, reason string) binder.Outcome {
	said.Query, said.Settled, said.Improved = call.Query, true, false
	said.Notes = slices.Insert(said.Notes, 0, operator.Note{Text: "DuckDB runs the whole query: " + reason})
	return said
}
