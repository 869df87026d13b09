package scalar

import (
	"math"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

const (
	microsPerSecond = 1_000_000
	secondsPerDay   = 24 * 60 * 60
	microsPerDay    = secondsPerDay * microsPerSecond

	// The negatives of these stand for -infinity.
	infiniteDate      = math.MaxInt32
	infiniteTimestamp = math.MaxInt64
)

var calendar = []definition{
	{"+ add", of(column.Date, column.Integer), always(addDays(0, 1))},
	{"+ add", of(column.Integer, column.Date), always(addDays(1, 1))},
	{"- subtract", of(column.Date, column.Integer), always(addDays(0, -1))},
	{"+ add", of(column.Date, column.Time), always(fallible(func(c *Call, i int) int64 {
		timestamp, fits := timestampFrom(c.word(0, i), c.word(1, i))
		if !fits {
			fault.Raise(fault.OutOfRange, "Timestamp out of range")
		}
		return timestamp
	}))},
	{"- subtract", of(column.Date, column.Date), always(total(func(c *Call, i int) int64 { return c.word(0, i) - c.word(1, i) }))},
	{"- subtract", of(column.Timestamp, column.Timestamp), always(fallible(subtractTimestamps))},
	{"make_date", of(column.BigInt, column.BigInt, column.BigInt), always(fallible(makeDate))},
}

func finiteDate(date int64) bool { return date != infiniteDate && date != -infiniteDate }

func finiteTimestamp(timestamp int64) bool {
	return timestamp != infiniteTimestamp && timestamp != -infiniteTimestamp
}

func floorDivide(a, b int64) int64 { return a/b + a%b>>63 }

func civil(date int64) time.Time { return time.Unix(date*secondsPerDay, 0).UTC() }

// dateFrom carries a month or day that is out of its range.
func dateFrom(year int, month time.Month, day int) int64 {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay
}

func dateOf(timestamp int64) int64 {
	if !finiteTimestamp(timestamp) {
		return timestamp / infiniteTimestamp * infiniteDate
	}
	return floorDivide(timestamp, microsPerDay)
}

func clockOf(timestamp int64) int64 { return timestamp - dateOf(timestamp)*microsPerDay }

func timestampFrom(date, clock int64) (int64, bool) {
	if !finiteDate(date) {
		return date / infiniteDate * infiniteTimestamp, true
	}
	midnight, lost := multiply(date, microsPerDay)
	return midnight + clock, lost == 0 && midnight < infiniteTimestamp-clock
}

func mustTimestamp(date, clock int64) int64 {
	timestamp, fits := timestampFrom(date, clock)
	if !fits {
		fault.Raise(fault.Conversion, "Date and time not in timestamp range")
	}
	return timestamp
}

func checkedDate(date int64, class fault.Class) int64 {
	if date <= -infiniteDate || date >= infiniteDate {
		fault.Raise(class, "Date out of range")
	}
	return date
}

func temporalConversion(from, to *column.Type) conversion {
	switch {
	case from.ID == column.Date && to.ID == column.Timestamp:
		return conversion{convert: func(_ *Call, date int64) (int64, bool) { return timestampFrom(date, 0) }}
	case from.ID == column.Timestamp && to.ID == column.Date:
		return conversion{total: true, convert: func(_ *Call, timestamp int64) (int64, bool) { return dateOf(timestamp), true }}
	case from.ID == column.Timestamp && to.ID == column.Time:
		return conversion{convert: func(_ *Call, timestamp int64) (int64, bool) { return clockOf(timestamp), finiteTimestamp(timestamp) }}
	}
	return conversion{}
}

// addDays takes the position of the date among the two arguments.
//
//go:noinline
func addDays(date int, sign int64) Overload {
	return fallible(func(c *Call, i int) int64 {
		if !finiteDate(c.word(date, i)) {
			return c.word(date, i)
		}
		return checkedDate(c.word(date, i)+sign*c.word(1-date, i), fault.OutOfRange)
	})
}

func makeDate(c *Call, i int) int64 {
	year, month, day := c.word(0, i), c.word(1, i), c.word(2, i)
	for _, part := range [...]int64{year, month, day} {
		if part != int64(int32(part)) {
			fault.Raise(fault.InvalidInput, "%d is out of range for a part of a date", part)
		}
	}
	date := dateFrom(int(year), time.Month(month), int(day))
	if y, m, d := civil(date).Date(); int64(y) != year || int64(m) != month || int64(d) != day {
		fault.Raise(fault.Conversion, "Date out of range: %d-%d-%d", year, month, day)
	}
	return checkedDate(date, fault.Conversion)
}

func subtractTimestamps(c *Call, i int) int64 {
	a, b := c.word(0, i), c.word(1, i)
	if !finiteTimestamp(a) || !finiteTimestamp(b) {
		fault.Raise(fault.InvalidInput, "Cannot subtract infinite timestamps")
	}
	difference, _ := wide.Of(a).Sub(wide.Of(b))
	if _, fits := difference.Int64(); !fits && firstRelease.Load() {
		fault.Raise(fault.Conversion, "Timestamp difference is out of bounds")
	}
	days, micros := difference.QuoRem(wide.Of(microsPerDay))
	return interval{days: int64(days.Low), micros: int64(micros.Low)}.box(c)
}
