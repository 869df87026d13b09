package estimate

import (
	"math"
	"slices"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// statistic is a number that DuckDB can be asked for.
type statistic struct {
	// table is a leaf, or nil for a constant.
	table      *ast.Node
	expression *ast.Node
	// distinct says that the number of the expression's values is sought. Otherwise the expression is
	// one that the optimizer folds: a constant, or the min or max of a column.
	distinct bool

	value float64
	// low and high bound a number of values.
	low, high float64
	state     state
}

// state says what has become of a statistic.
type state uint8

const (
	unasked state = iota
	bounded       // but worth asking again
	known
	unknowable
)

// statisticOf returns the one statistic that equals the given one.
func (e *Estimator) statisticOf(sought statistic) *statistic {
	for _, s := range e.statistics {
		if s.distinct == sought.distinct && e.sameTable(s.table, sought.table) && s.expression.Equal(sought.expression) {
			return s
		}
	}
	e.statistics = append(e.statistics, &sought)
	return &sought
}

// sameTable reports whether two leaves, which may be nil, have the same rows under the same column names.
func (e *Estimator) sameTable(a, b *ast.Node) bool {
	return a == b || e.resolver.SameSource(a, b) && slices.Equal(a.ColumnAliases(), b.ColumnAliases())
}

// learn asks for statistics in one round.
func (e *Estimator) learn(wanted []*statistic) {
	var receivers []func()
	var byTable [][]*statistic
	for _, s := range wanted {
		at := slices.IndexFunc(byTable, func(group []*statistic) bool { return e.sameTable(group[0].table, s.table) })
		switch {
		case s.distinct:
			receivers = append(receivers, e.askDistinct(s))
		case at < 0:
			byTable = append(byTable, []*statistic{s})
		default:
			byTable[at] = append(byTable[at], s)
		}
		s.state = unknowable
	}
	for _, group := range byTable {
		receivers = append(receivers, e.askFolded(group))
	}
	for _, receive := range receivers {
		receive()
	}
}

// askFolded asks for statistics of one table, as the arguments of one call. The optimizer finds the
// min and max of a column in the metadata of a table or a Parquet file, either for all or for none.
func (e *Estimator) askFolded(group []*statistic) (receive func()) {
	const carrier = "hash"
	var arguments []*ast.Node
	for _, s := range group {
		arguments = append(arguments, s.expression)
	}
	var from *ast.Node
	if table := group[0].table; table != nil {
		from = table.Bare().As("t").WithColumnAliases(table.ColumnAliases()...)
	} else {
		arguments = append(arguments, ast.Builtin("random")) // which keeps the call itself from being folded
	}
	plan := e.optimize(ast.Select(from, ast.Builtin(carrier, arguments...)), true)
	return func() {
		call := findFunc(plan(), func(n *ast.Node) bool { return slices.Contains(n.PlanFunctionPath(), carrier) })
		rows := find(plan(), ast.PlanValues).PlanExpressions()
		if len(call.Children()) != len(arguments) || find(plan(), ast.PlanAggregate) != nil {
			return
		}
		for i, s := range group {
			folded := call.Children()[i]
			if folded.IsPlanColumn() && len(rows) == 1 && folded.PlanColumn() < len(rows[0].Items()) {
				folded = rows[0].Items()[folded.PlanColumn()]
			}
			value, err := strconv.ParseFloat(folded.PlanValue(), 64)
			if err == nil && !math.IsNaN(value) && !math.IsInf(value, 0) {
				s.value, s.state = value, known
			}
		}
	}
}

// uniqueShare is the share of the rows from which a column is taken for a key. DuckDB's estimates can be a third off.
const uniqueShare = 0.6

// askDistinct narrows the bounds on the number of a column's values by a few thresholds, each of which
// costs a question. For a large table it can be asked once more.
func (e *Estimator) askDistinct(s *statistic) (receive func()) {
	const intervals, closeEnough, largeRows = 4, 4, 100_000
	count, _ := e.Rows(s.table)()
	rows, isFirst := float64(count), s.high == 0
	if isFirst {
		s.low, s.high = 1, max(uniqueShare*rows, 1)
	}
	spacing := math.Pow(s.high/s.low, 1.0/intervals)
	var thresholds []float64
	for i := 1.0; i < intervals || isFirst && i == intervals; i++ {
		thresholds = append(thresholds, s.low*math.Pow(spacing, i))
	}
	var verdicts []Verdict
	for _, threshold := range thresholds {
		verdicts = append(verdicts, e.Exceeds(ast.Select(s.table, s.expression).WithDistinct(), int64(threshold)))
	}
	return func() {
		passed := 0
		for _, verdict := range verdicts {
			exceeds, isKnown := verdict()
			if !isKnown {
				return
			}
			if exceeds {
				passed++
			}
		}
		s.low *= math.Pow(spacing, float64(passed))
		s.high = s.low * spacing
		if passed == intervals {
			s.low, s.high = rows, rows
		}
		s.value, s.state = math.Sqrt(s.low*s.high), known
		if rows >= largeRows && s.high > closeEnough*s.low {
			s.state = bounded
		}
	}
}
