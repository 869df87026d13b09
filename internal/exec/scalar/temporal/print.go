package temporal

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/varchar"
)

// AppendDate appends a DATE as its cast to VARCHAR spells it.
func AppendDate(text []byte, date int64) []byte {
	switch date {
	case infiniteDate:
		return append(text, "infinity"...)
	case -infiniteDate:
		return append(text, "-infinity"...)
	}
	year, month, day := civil(date)
	text = varchar.AppendPadded(text, max(year, 1-year), 4, '0')
	text = appendTwoDigits(appendTwoDigits(text, '-', month), '-', day)
	if year <= 0 {
		return append(text, " (BC)"...)
	}
	return text
}

func appendTwoDigits(text []byte, separator byte, n int64) []byte {
	return append(text, separator, byte('0'+n/10), byte('0'+n%10))
}

// AppendClock appends a TIME, or the time of an interval.
func AppendClock(text []byte, micros uint64) []byte {
	seconds := int64(micros / microsPerSecond)
	text = varchar.AppendPadded(text, seconds/3600, 2, '0')
	text = appendTwoDigits(appendTwoDigits(text, ':', seconds/60%60), ':', seconds%60)
	if fraction := int64(micros % microsPerSecond); fraction != 0 {
		return bytes.TrimRight(varchar.AppendPadded(append(text, '.'), fraction, 6, '0'), "0")
	}
	return text
}

// AppendTimestamp appends a TIMESTAMP as its cast to VARCHAR spells it.
func AppendTimestamp(text []byte, timestamp int64) []byte {
	text = AppendDate(text, DateOf(timestamp))
	if !FiniteTimestamp(timestamp) {
		return text
	}
	return AppendClock(append(text, ' '), uint64(ClockOf(timestamp)))
}

// AppendInterval appends an INTERVAL as its cast to VARCHAR spells it.
func AppendInterval(text []byte, word int64) []byte {
	start, v := len(text), intervalOf(word)
	for i, count := range [...]int64{v.months / 12, v.months % 12, v.days} {
		if count != 0 {
			text = fmt.Appendf(text, "%d %ss ", count, [...]string{"year", "month", "day"}[i])
		}
		if count == 1 || count == -1 {
			text = append(text[:len(text)-len("s ")], ' ')
		}
	}
	switch {
	case v.micros < 0:
		return AppendClock(append(text, '-'), uint64(-v.micros))
	case v.micros > 0 || len(text) == start:
		return AppendClock(text, uint64(v.micros))
	}
	return text[:len(text)-1]
}

// dateLayouts maps the directives of strftime to the layouts of package time.
var dateLayouts = map[byte]string{
	'Y': "2006", 'm': "01", 'd': "02", 'H': "15", 'M': "04", 'S': "05", 'j': "002",
	'a': "Mon", 'A': "Monday", 'b': "Jan", 'B': "January", '%': "%",
}

// longestField is enough bytes for what any directive stands for.
const longestField = len("Wednesday")

func bindDateFormat(s *kernel.Signature) kernel.Overload {
	format, known := s.LiteralText(1)
	for i := 0; i < len(format) && known; i++ {
		if format[i] == '%' {
			i++
			known = i < len(format) && dateLayouts[format[i]] != ""
		}
	}
	t := s.Args[0]
	return kernel.OnlyIf(known && IsMoment(t), kernel.Total(func(c *kernel.Call, i int) int64 {
		date, clock := split(t, c.Word(0, i))
		if !finiteDate(date) {
			return c.Heap.PutBytes(AppendDate(c.Scratch(len("-infinity")), date))
		}
		return c.Heap.PutBytes(appendMoment(c.Scratch(longestField*len(format)), format, date, clock))
	}).Costing(80))
}

func appendMoment(text []byte, format string, date, clock int64) []byte {
	year, month, day := civil(date)
	seconds := clock / microsPerSecond
	for i := 0; i < len(format); i++ {
		if format[i] != '%' {
			text = append(text, format[i])
			continue
		}
		i++
		switch field := strings.IndexByte("mdHMS", format[i]); {
		case field >= 0:
			n := [...]int64{month, day, seconds / 3600, seconds / 60 % 60, seconds % 60}[field]
			text = append(text, byte('0'+n/10), byte('0'+n%10))
		case format[i] == 'Y' && year < 0:
			text = strconv.AppendInt(text, year, 10)
		case format[i] == 'Y':
			text = varchar.AppendPadded(text, year, 4, '0')
		default:
			text = time.Unix(date*secondsPerDay, 0).UTC().AppendFormat(text, dateLayouts[format[i]])
		}
	}
	return text
}
