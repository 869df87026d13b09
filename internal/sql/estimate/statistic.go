package estimate

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// statistic is a number that DuckDB can be asked for.
type statistic struct {
	kind     kind
	column   Column
	constant *ast.Node

	value float64
	// low and high are the ends of a range, or bound a number of values.
	low, high float64
	state     state
}

// kind says what a statistic is.
type kind uint8

const (
	constantValue kind = iota
	valueRange
	distinctValues
)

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
		if s.kind == sought.kind && s.column.name == sought.column.name && e.sameTable(s.column.table, sought.column.table) && s.constant.Equal(sought.constant) {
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
		at := slices.IndexFunc(byTable, func(group []*statistic) bool { return e.sameTable(group[0].column.table, s.column.table) })
		switch {
		case s.kind == distinctValues:
			receivers = append(receivers, e.askDistinct(s))
		case at < 0:
			byTable = append(byTable, []*statistic{s})
		default:
			byTable[at] = append(byTable[at], s)
		}
		s.state = unknowable
	}
	for _, group := range byTable {
		switch table := group[0].column.table; {
		case table == nil:
			receivers = append(receivers, e.askConstants(group))
		case e.resolver.HasPlan(table):
			receivers = append(receivers, e.askTableRanges(table, group))
		default:
			receivers = append(receivers, e.askFileRanges(table, group))
		}
	}
	for _, receive := range receivers {
		receive()
	}
}

// uniqueShare is the share of the rows from which a column is taken for a key. DuckDB's estimates can be a third off.
const uniqueShare = 0.6

// askDistinct narrows the bounds on the number of a column's values by a few thresholds, each of which
// costs a question. For a large table it can be asked once more.
func (e *Estimator) askDistinct(s *statistic) (receive func()) {
	const intervals, closeEnough, largeRows = 4, 4, 100_000
	count, _ := e.Rows(s.column.table)()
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
		verdicts = append(verdicts, e.Exceeds(ast.Select(s.column.table, ast.Column(s.column.name)).WithDistinct(), int64(threshold)))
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
