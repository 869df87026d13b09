package extension

import (
	"slices"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/extension/internal/transfer"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// Ask implements binder.Host.
func (j *job) Ask(questions ...binder.Question) []binder.Answer {
	if len(questions) == 0 {
		return nil
	}
	for _, question := range questions {
		fault.Check(binder.CheckDepth(question.Query))
	}
	j.context = nil // it ends with its callback
	j.send(&round{questions: questions, answers: make([]binder.Answer, len(questions))})
	select {
	case answers := <-j.answers:
		for i, question := range questions {
			if question.Kind == binder.RowTypeInPlace {
				j.probes = append(j.probes, probed{question, answers[i].RowType.Columns})
			}
		}
		return answers
	case <-j.closed:
		fault.Raise(fault.Interrupt, "the statement was dropped")
		return nil
	}
}

// Setting implements binder.Host.
func (j *job) Setting(name string) string {
	value, known := j.settings[name]
	if !known {
		value = settingOf(j.context, name)
		j.settings[name] = value
	}
	return value
}

// settingOf returns "" for a setting that this version of DuckDB does not have.
func settingOf(context *cabi.Context, name string) (value string) {
	_ = fault.Catch(func() { value = context.Setting(name) })
	return value
}

// Statement implements binder.Host.
func (j *job) Statement() string { return j.outsideSource() }

// TopLevel implements binder.Host.
func (j *job) TopLevel() bool { return j.first && bindsFirst(j.text, j.function.name) }

// Database implements binder.Host.
func (j *job) Database() string { return j.database }

// Table implements binder.Host.
func (j *job) Table(rowType *binder.RowType) *ast.Node {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	// Equal tables are spelled alike, so that equal questions are.
	at := slices.IndexFunc(j.tables, func(known *binder.RowType) bool { return slices.Equal(known.Columns, rowType.Columns) })
	if at < 0 {
		at, j.tables = len(j.tables), append(j.tables, rowType)
	}
	return ast.TableFunction(ast.Call(binder.StubFunction, j.tokenNode(), ast.Integer(int64(at)), ast.Integer(int64(rowType.ID))))
}

func (db *database) bindStub(binding cabi.TableBinding) cabi.Source {
	j, done := db.lock(binding.Value(0))
	defer done()
	for _, c := range element(j.tables, binding.Value(1)).Columns {
		binding.AddColumn(c.Name, j.hostType(binding.Context, c))
	}
	return noRows{nothing{}}
}

// hostType returns DuckDB's type for a column. The caller holds the mutex.
func (j *job) hostType(context *cabi.Context, c binder.Column) cabi.Type {
	if c.Origin != 0 {
		return j.origins[c.Origin-1]
	}
	return transfer.Build(context, c.Type)
}
