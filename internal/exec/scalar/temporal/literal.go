package temporal

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

// ParseLiteral reads the usual spellings of a cast literal, whose full grammar is left to DuckDB.
func ParseLiteral(s *kernel.Signature) (column.Value, bool) {
	text, ok := s.LiteralText(0)
	if !ok {
		return column.Value{}, false
	}
	switch s.Result.ID {
	case column.Date:
		moment, err := time.Parse("2006-1-2", text)
		return column.Value{Word: moment.Unix() / secondsPerDay}, err == nil && moment.Year() > 0
	case column.Timestamp:
		for _, layout := range []string{"2006-1-2", time.DateTime, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z", "2006-01-02 15:04"} {
			if moment, err := time.Parse(layout, text); err == nil && moment.Nanosecond()%1000 == 0 && !strings.Contains(text, ",") {
				return column.Value{Word: moment.UnixMicro()}, moment.Year() > 0
			}
		}
	case column.Time:
		for _, layout := range []string{time.TimeOnly, "15:04"} {
			if moment, err := time.Parse(layout, text); err == nil && !strings.ContainsAny(text, ".,") {
				return column.Value{Word: moment.AddDate(1970, 0, 0).UnixMicro()}, true
			}
		}
	case column.Interval:
		return parseInterval(text)
	default:
	}
	return column.Value{}, false
}

// parseInterval reads whole numbers of units, as in "1 month 15 days".
func parseInterval(text string) (column.Value, bool) {
	const mostTerms = 8 // so few, and so small, that no part can overflow
	fields := strings.Split(strings.ToLower(text), " ")
	var sum interval
	for term := range slices.Chunk(fields, 2) {
		count, err := strconv.ParseInt(term[0], 10, 17)
		unit, known := intervalUnits[canonicalPart(term[len(term)-1])]
		if err != nil || !known || term[0][0] == '+' || len(fields) > 2*mostTerms {
			return column.Value{}, false
		}
		sum = interval{sum.months + count*unit.months, sum.days + count*unit.days, sum.micros + count*unit.micros}
	}
	return column.HalvesValue(uint64(uint32(sum.months))|uint64(sum.days)<<32, sum.micros), true
}
