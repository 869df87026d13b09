package cast

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/numeric"
)

const asciiSpace = " \t\n\v\f\r"

func isSpace(b byte) bool { return b == ' ' || '\t' <= b && b <= '\r' }

func textConversion(to *column.Type) conversion {
	var parse func(c *kernel.Call, text string) (int64, bool)
	switch {
	case to.ID == column.Boolean:
		parse = func(_ *kernel.Call, text string) (int64, bool) { return parseBool(text) }
	case to.ID == column.Enum:
		positions := sync.OnceValue(func() map[string]int64 {
			byLabel := make(map[string]int64, len(to.Labels))
			for position, label := range to.Labels {
				byLabel[label] = int64(position)
			}
			return byLabel
		})
		parse = func(_ *kernel.Call, text string) (int64, bool) {
			position, known := positions()[text]
			return position, known
		}
	case to.Floating():
		parse = func(c *kernel.Call, text string) (int64, bool) { return parseFloat(c, text, to) }
	case kernel.IsExact(to):
		limits := numeric.BoundsOf(to)
		parse = func(c *kernel.Call, text string) (int64, bool) {
			n, ok := parseExact(c, text, to, limits)
			return n.Word(to, c.Heap), ok && limits.Hold(n)
		}
	default:
		return conversion{}
	}
	return conversion{convert: func(c *kernel.Call, word int64) (int64, bool) { return parse(c, column.Text(word)) }}
}

func parseBool(text string) (int64, bool) {
	for i, spelling := range [...]string{"false", "true", "f", "t", "0", "1", "no", "yes", "n", "y"} {
		if len(text) == len(spelling) && strings.EqualFold(text, spelling) {
			return int64(i % 2), true
		}
	}
	return 0, false
}

func cutSign(text string) (rest string, negative bool) {
	if strings.HasPrefix(text, "-") {
		return text[1:], true
	}
	return strings.TrimPrefix(text, "+"), false
}

// digitValue returns the value of a digit in any base up to 16, and 16 for any other byte.
func digitValue(b byte) int64 {
	switch lower := b | ('a' - 'A'); {
	case '0' <= b && b <= '9':
		return int64(b - '0')
	case 'a' <= lower && lower <= 'f':
		return int64(lower-'a') + 10
	}
	return 16
}

// withoutSeparators drops each underscore that stands between two digits, and refuses any other.
func withoutSeparators(c *kernel.Call, text string, base int64) (string, bool) {
	if strings.IndexByte(text, '_') < 0 {
		return text, true
	}
	kept := c.Scratch(len(text))
	for i := range len(text) {
		switch {
		case text[i] != '_':
			kept = append(kept, text[i])
		case i == 0 || i == len(text)-1 || digitValue(text[i-1]) >= base || digitValue(text[i+1]) >= base:
			return "", false
		}
	}
	return kernel.View(kept), true
}

var notANumber = regexp.MustCompile(`^[nN][aA][nN](\(\w*\))?$`)

// parsePlainDouble reads up to 15 digits with at most a point among them. They and the power of ten are
// exact as doubles, so their quotient is rounded correctly.
func parsePlainDouble(text string) (x float64, plain bool) {
	const exactDigits = 15
	unsigned, negative := cutSign(text)
	if len(unsigned) > exactDigits || unsigned == "" || unsigned == "." {
		return 0, false
	}
	var digits int64
	scale, pointed := 0, false
	for i := range len(unsigned) {
		switch digit := unsigned[i] - '0'; {
		case digit < 10:
			digits = 10*digits + int64(digit)
		case unsigned[i] == '.' && !pointed:
			scale, pointed = len(unsigned)-i-1, true
		default:
			return 0, false
		}
	}
	x = float64(digits) / math.Pow10(scale)
	if negative {
		return -x, true
	}
	return x, true
}

func parseFloat(c *kernel.Call, text string, to *column.Type) (int64, bool) {
	if x, plain := parsePlainDouble(text); plain && to.ID == column.Double {
		return column.FloatWord(x), true
	}
	text = strings.Trim(text, asciiSpace)
	if strings.HasPrefix(text, "+-") {
		text = text[1:]
	}
	unsigned, negative := cutSign(text)
	if unsigned == "" {
		return 0, false
	}
	if unsigned[0] == 'n' || unsigned[0] == 'N' {
		return column.FloatWord(math.NaN()) | column.BoolWord(negative)<<63, notANumber.MatchString(unsigned)
	}
	text, ok := withoutSeparators(c, text, 10)
	// An error of ParseFloat holds a copy of the text, and it would also read hexadecimal.
	if !ok || strings.TrimLeft(text, "0123456789+-.eEinftyINFTY") != "" {
		return 0, false
	}
	f, err := strconv.ParseFloat(text, floatBits(to))
	return column.FloatWord(f), err == nil || errors.Is(err, strconv.ErrRange)
}
