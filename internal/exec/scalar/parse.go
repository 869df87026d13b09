package scalar

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

const asciiSpace = " \t\n\v\f\r"

func textConversion(to *column.Type) conversion {
	var parse func(c *Call, text string) (int64, bool)
	switch {
	case to.ID == column.Boolean:
		parse = func(_ *Call, text string) (int64, bool) { return parseBool(text) }
	case to.ID == column.Enum:
		parse = func(_ *Call, text string) (int64, bool) {
			position := slices.Index(to.Labels, text)
			return int64(position), position >= 0
		}
	case to.Floating():
		parse = func(_ *Call, text string) (int64, bool) { return parseFloat(text, to) }
	case isExact(to):
		limits := boundsOf(to)
		parse = func(c *Call, text string) (int64, bool) {
			n, ok := parseExact(text, to, limits)
			return n.Word(to, c.Heap), ok && limits.hold(n)
		}
	default:
		return conversion{}
	}
	return conversion{convert: func(c *Call, word int64) (int64, bool) { return parse(c, column.Text(word)) }}
}

func parseBool(text string) (int64, bool) {
	for i, spelling := range [...]string{"false", "true", "f", "t", "0", "1", "no", "yes", "n", "y"} {
		if len(text) == len(spelling) && strings.EqualFold(text, spelling) {
			return int64(i % 2), true
		}
	}
	return 0, false
}

// withoutSeparators drops each underscore that stands between two digits, and refuses any other.
func withoutSeparators(text, digits string) (string, bool) {
	for i := range len(text) {
		if text[i] == '_' && (i == 0 || i == len(text)-1 || !strings.Contains(digits, text[i-1:i]) || !strings.Contains(digits, text[i+1:i+2])) {
			return "", false
		}
	}
	return strings.ReplaceAll(text, "_", ""), true
}

const decimalDigits = "0123456789"

func parseFloat(text string, to *column.Type) (int64, bool) {
	text, ok := withoutSeparators(strings.Trim(text, asciiSpace), decimalDigits)
	if !ok || strings.ContainsAny(text, "xX") {
		return 0, false
	}
	if strings.HasPrefix(text, "+-") {
		text = text[1:]
	}
	unsigned, negative := cutSign(text)
	if strings.EqualFold(unsigned, "nan") {
		return column.FloatWord(math.NaN()) | column.BoolWord(negative)<<63, true
	}
	f, err := strconv.ParseFloat(text, floatBits(to))
	return column.FloatWord(f), err == nil || errors.Is(err, strconv.ErrRange)
}

func cutSign(text string) (rest string, negative bool) {
	if rest, negative = strings.CutPrefix(text, "-"); negative {
		return rest, true
	}
	return strings.TrimPrefix(text, "+"), false
}

func cutDigits(text string) (digits, rest string) {
	end := 0
	for end < len(text) && text[end]-'0' < 10 {
		end++
	}
	return text[:end], text[end:]
}

// parseExact reads an integer or a DECIMAL, rounding any further digits half away from zero.
func parseExact(text string, to *column.Type, limits bounds) (wide.Int, bool) {
	text = strings.TrimLeft(text, asciiSpace)
	if to.ID != column.Decimal && len(text) > 2 && text[0] == '0' {
		switch text[1] {
		case 'x', 'X':
			return parseInBase(text[2:], 16, decimalDigits+"abcdefABCDEF")
		case 'b', 'B':
			return parseInBase(text[2:], 2, "01")
		}
	}
	unsigned, negative := cutSign(text)
	if negative && !limits.low.Negative() && strings.Trim(unsigned, "0") != "" {
		return wide.Int{}, false
	}
	unsigned, ok := withoutSeparators(strings.TrimRight(unsigned, asciiSpace), decimalDigits)
	whole, rest := cutDigits(unsigned)
	var fraction string
	if strings.HasPrefix(rest, ".") {
		fraction, rest = cutDigits(rest[1:])
	}
	var exponent int64
	if rest != "" {
		var err error
		exponent, err = strconv.ParseInt(rest[1:], 10, 16)
		ok = ok && err == nil && (rest[0] == 'e' || rest[0] == 'E')
	}
	if !ok || whole == "" && fraction == "" {
		return wide.Int{}, false
	}
	return leadingDigits(whole+fraction, len(whole)+int(exponent)+to.Scale, negative)
}

// leadingDigits returns the number that the first count digits make, padded with zeros and rounded.
func leadingDigits(digits string, count int, negative bool) (wide.Int, bool) {
	var n wide.Int
	sign := 1 - 2*column.BoolWord(negative)
	for i := range count {
		var digit int64
		if i < len(digits) {
			digit = int64(digits[i] - '0')
		}
		shifted, shiftFits := n.Mul(wide.Of(10))
		next, fits := shifted.Add(wide.Of(sign * digit))
		if n = next; !shiftFits || !fits {
			return n, false
		}
	}
	if count >= 0 && count < len(digits) && digits[count] >= '5' {
		return n.Add(wide.Of(sign))
	}
	return n, true
}

func parseInBase(text string, base int, digits string) (wide.Int, bool) {
	text, ok := withoutSeparators(text, digits)
	n, valid := new(big.Int).SetString(text, base)
	if !ok || !valid || !strings.Contains(digits, text[:1]) || n.BitLen() >= 128 {
		return wide.Int{}, false
	}
	low := new(big.Int).And(n, new(big.Int).SetUint64(math.MaxUint64))
	return wide.Int{Low: low.Uint64(), High: n.Rsh(n, 64).Int64()}, true
}

// castLiteral reads the usual spellings of the literals whose full grammar is left to DuckDB.
func castLiteral(s *Signature) (column.Value, bool) {
	text, ok := s.literalText(0)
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
	case column.List:
		return column.Value{}, text == "[]"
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
