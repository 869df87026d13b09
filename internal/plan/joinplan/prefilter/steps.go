package prefilter

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// A builder turns the operators above the groups into steps. Each value in the plan gets a column of
// the prefilter, also if no step can fill it.
type builder struct {
	Groups
	wcojop.Prefilter
	way    way
	tables []*lookupTable

	// filled says by column whether the operator has it.
	filled []bool
	// columns are those that the latest operator returns.
	columns []int
	// conditions and joins have no steps yet. DuckDB finds the keys of an inner join in any filter above it.
	conditions []*expr.Expr
	joins      []*join
	lookups    map[*wcojop.Lookup]*join
	// missesRows says that something without a step can drop or repeat rows; missesErrors, raise an error.
	missesRows, missesErrors bool
}

func newBuilder(g Groups, w way, tables []*lookupTable, types []*column.Type) *builder {
	b := &builder{Groups: g, way: w, tables: tables, lookups: map[*wcojop.Lookup]*join{}}
	b.columns = b.addColumns(types)
	for col := range b.filled {
		b.filled[col] = true
	}
	return b
}

func (b *builder) addColumns(types []*column.Type) []int {
	return seq.Map(types, func(t *column.Type) int {
		b.Types, b.filled = append(b.Types, t), append(b.filled, false)
		return len(b.Types) - 1
	})
}

// climb adds the steps of the operators above one, as far as it can.
func (b *builder) climb(start *bound.Operator) {
	hops := b.way.above(start)
	for i, h := range hops {
		switch {
		case h.Kind == bound.Filter && h.Kept == nil:
			b.addConditions(h.Expressions, b.columns)
		case h.Kind == bound.Projection:
			b.settle()
			b.columns = seq.Map(h.Expressions, b.compute)
		case h.keepsRowsApart():
			b.addJoin(h)
		default:
			b.settle()
			b.addTop(h, hops[i+1:])
			return
		}
	}
	b.settle()
}

func over(e *expr.Expr, columns []int) *expr.Expr {
	return e.Remap(func(at int) int { return columns[at] })
}

func (b *builder) addConditions(conditions []*expr.Expr, columns []int) {
	for _, condition := range conditions {
		b.conditions = append(b.conditions, over(condition, columns).Conjuncts()...)
	}
}

func (b *builder) isFilled(col int) bool { return b.filled[col] }

func (b *builder) canEvaluate(e *expr.Expr) bool {
	settings := b.Resolver.Host.Setting
	isUsable := func(col int) bool { return b.filled[col] && block.Equatable(b.Types[col]) }
	return seq.All(e.Columns(), isUsable) && !typing.IsVolatile(e) && e.Check(settings) == nil && e.Folded(settings) == e
}

// compute returns the column for an expression of the latest operator's columns.
func (b *builder) compute(e *expr.Expr) int { return b.columnFor(over(e, b.columns)) }

func (b *builder) columnFor(e *expr.Expr) int {
	if e.Kind == expr.Column {
		return e.Index
	}
	if at := slices.IndexFunc(b.Steps, func(s wcojop.Step) bool { return s.Value != nil && s.Value.Same(e) }); at >= 0 {
		return b.Steps[at].Column
	}
	col := b.addColumns([]*column.Type{e.Type})[0]
	if b.canEvaluate(e) {
		b.Steps, b.filled[col] = append(b.Steps, wcojop.Step{Value: e, Column: col}), true
	} else if e.CanFail() {
		b.missesErrors = true
	}
	return col
}

// settle gives steps to the pending joins and conditions, each condition as early as it has its columns.
func (b *builder) settle() {
	b.takeConditions()
	for _, j := range b.joins {
		b.conditions = b.addLookup(j, b.conditions)
		b.takeConditions()
	}
	b.missesRows = b.missesRows || len(b.conditions) > 0
	b.conditions, b.joins = nil, nil
}

// takeConditions takes no condition that can fail past an error that has no step: DuckDB would move
// only the others below it.
func (b *builder) takeConditions() {
	var left []*expr.Expr
	for _, condition := range b.conditions {
		if b.canEvaluate(condition) && (!b.missesErrors || !condition.CanFail()) {
			b.Steps = append(b.Steps, wcojop.Step{Condition: condition})
		} else {
			left = append(left, condition)
		}
	}
	b.conditions = left
}

// finish returns the prefilter without the steps that nothing needs, or nil if it would drop nothing.
func (b *builder) finish() (*wcojop.Prefilter, []binder.Input) {
	for b.Top == nil && len(b.Steps) > 0 && b.Steps[len(b.Steps)-1].Condition == nil {
		b.Steps = b.Steps[:len(b.Steps)-1]
	}
	if b.Top == nil && len(b.Steps) == 0 {
		return nil, nil
	}
	_, decisive := b.neededSteps(false)
	steps, read := b.neededSteps(true)
	var inputs []binder.Input
	for _, step := range steps {
		if step.Lookup == nil {
			continue
		}
		// DuckDB may never compute a column that only an unused expression reads.
		j := b.lookups[step.Lookup]
		if j.canFail && slices.ContainsFunc(j.columns, func(col int) bool { return read[col] && !decisive[col] }) {
			return nil, nil
		}
		step.Lookup.Input = b.Feeds + len(inputs)
		inputs = append(inputs, b.feed(j, step.Lookup, read))
	}
	return &wcojop.Prefilter{Types: b.Types, Steps: slices.Concat(b.overflowChecks(), steps), Top: b.Top}, inputs
}

// neededSteps returns the steps that decide which groups are dropped, if wanted with those that can
// fail, and says which columns they read.
func (b *builder) neededSteps(withFallible bool) (steps []wcojop.Step, read map[int]bool) {
	read = map[int]bool{}
	need := func(columns ...int) {
		for _, col := range columns {
			read[col] = true
		}
	}
	if b.Top != nil {
		need(b.Top.Partitions...)
		need(seq.Map(b.Top.Order, func(key wcojop.SortKey) int { return key.Column })...)
	}
	for _, step := range slices.Backward(b.Steps) {
		switch {
		case step.Condition != nil:
			need(step.Condition.Columns()...)
		case step.Value != nil && (read[step.Column] || withFallible && step.Value.CanFail()):
			need(step.Value.Columns()...)
		case step.Lookup != nil && (b.Top != nil || slices.ContainsFunc(b.lookups[step.Lookup].columns, func(col int) bool { return read[col] })):
			need(step.Lookup.Keys...)
		default:
			continue
		}
		steps = append(steps, step)
	}
	slices.Reverse(steps)
	return steps, read
}

// overflowChecks returns steps that read, for every group, the sums that can turn out too large.
func (b *builder) overflowChecks() (steps []wcojop.Step) {
	for col, c := range b.Columns {
		if c.MayOverflow {
			steps = append(steps, wcojop.Step{Value: expr.NewColumn(col, c.Type), Column: col})
		}
	}
	return steps
}
