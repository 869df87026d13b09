package extension

import (
	"slices"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

var profileColumns = []binder.Column{
	{Name: "kind", Type: column.Of(column.Varchar)},
	{Name: "name", Type: column.Of(column.Varchar)},
	{Name: "rows", Type: column.Of(column.BigInt)},
	{Name: "time_ms", Type: column.Of(column.Double)},
	{Name: "bytes", Type: column.Of(column.BigInt)},
	{Name: "detail", Type: column.Of(column.Varchar)},
}

// profile replaces the query by an operation that takes it as its input, and returns the
// measurements of the other operations.
func profile(j *job, _ *ast.Node, outcome binder.Outcome) binder.Outcome {
	r := &report{profile: &work.Profile{}, planned: time.Now()}
	for _, op := range j.operations {
		op.profile = r.profile
	}
	r.planning = []work.Measurement{{Kind: "plan", Name: "planning", Time: r.planned.Sub(j.started)}}
	for _, note := range outcome.Notes {
		r.planning = append(r.planning, work.Measurement{Kind: "plan", Name: "note", Detail: note.Text})
	}
	for _, warning := range outcome.Warnings {
		r.planning = append(r.planning, work.Measurement{Kind: "plan", Name: "warning", Detail: warning})
	}
	// The hash makes DuckDB compute every column.
	consumed := ast.Select(ast.Derived(outcome.Query).As(rowAlias),
		ast.Builtin("count_star"), ast.Builtin("bit_xor", ast.Builtin("hash", ast.Column(rowAlias))))
	outcome.Query = j.Install(binder.Operation{Plan: r, Inputs: []binder.Input{{Name: "result", Query: consumed}}, Columns: profileColumns})
	return outcome
}

// report is the operator of quiver_profile.
type report struct {
	planning []work.Measurement
	profile  *work.Profile
	planned  time.Time
}

func (*report) Ordered() bool          { return true }
func (*report) Explain() operator.Note { return operator.Note{Text: "profile"} }

func (*report) Keys(int) []int { return nil }

func (r *report) Start(run *work.Run, inputs operator.Inputs) (operator.Result, error) {
	total := work.Measurement{Kind: "result", Name: "query", Rows: inputs.Tables[0].Columns[0].Words[0], Time: time.Since(r.planned)}
	types := make([]*column.Type, len(profileColumns))
	for i, c := range profileColumns {
		types[i] = c.Type
	}
	table := column.NewTable(run.Arena, types, "the profile")
	text := table.Heap().PutText
	for _, m := range slices.Concat(r.planning, r.profile.Measurements(), []work.Measurement{total}) {
		row := table.Extend(1)
		milliseconds := column.FloatWord(float64(m.Time.Microseconds()) / 1000)
		for col, word := range []int64{text(m.Kind), text(m.Name), m.Rows, milliseconds, m.Bytes, text(m.Detail)} {
			table.Columns[col].Words[row] = word
		}
	}
	return &storedRows{table: table}, nil
}

// storedRows is the result of an ordered plan that has all its rows at hand.
type storedRows struct {
	table *column.Table
	next  int
	batch column.Batch
}

func (s *storedRows) NewReader() operator.Reader { return s }
func (*storedRows) Progress() float64            { return 1 }

func (s *storedRows) Next() (*column.Batch, error) {
	if s.next == s.table.Rows {
		return nil, nil //nolint:nilnil // the end, for an operator.Reader
	}
	first := s.next
	s.next = min(first+column.BatchRows, s.table.Rows)
	s.table.View(&s.batch, first, s.next)
	return &s.batch, nil
}
