package scalar

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

// The formats must be constant, and may use only the plainest of DuckDB's directives.
var formats = []definition{
	{"format", nil, bindFormat(regexp.MustCompile(`{{|}}|{}|[{}]`))},
	{"printf", nil, bindFormat(regexp.MustCompile(`%(?:%|s|\d{0,2}d)?`))},
}

// bindFormat translates each directive into one of package fmt.
//
//go:noinline
func bindFormat(directives *regexp.Regexp) binding {
	return func(s *Signature) Overload {
		format, known := s.literalText(0)
		if s.Name == "format" {
			format = strings.ReplaceAll(format, "%", "%%")
		}
		next := 1
		format = directives.ReplaceAllStringFunc(format, func(directive string) string {
			switch directive {
			case "%%":
				return directive
			case "{{", "}}":
				return directive[:1]
			}
			var id column.ID
			if next < len(s.Args) {
				id = s.Args[next].ID
			}
			next++
			if directive == "{}" {
				known = known && (id == column.Varchar || id == column.BigInt)
				return "%v"
			}
			known = known && (directive == "%s" && id == column.Varchar || strings.HasSuffix(directive, "d") && id == column.BigInt)
			return directive
		})
		operands := make([]any, len(s.Args)-1)
		return onlyIf(known && next == len(s.Args), total(func(c *Call, i int) int64 {
			size := len(format)
			for arg, t := range s.Args[1:] {
				if size += textBytes(t, c.word(arg+1, i)); t.ID == column.Varchar {
					operands[arg] = c.text(arg+1, i)
				} else {
					operands[arg] = c.word(arg+1, i)
				}
			}
			return c.put(fmt.Appendf(c.scratchFor(size), format, operands...))
		}))
	}
}

// dateLayouts maps the directives of strftime to the layouts of package time.
var dateLayouts = map[byte]string{
	'Y': "2006", 'm': "01", 'd': "02", 'H': "15", 'M': "04", 'S': "05", 'j': "002",
	'a': "Mon", 'A': "Monday", 'b': "Jan", 'B': "January", '%': "%",
}

func bindDateFormat(s *Signature) Overload {
	format, known := s.literalText(1)
	for rest, found := format, true; found && known; {
		if _, rest, found = strings.Cut(rest, "%"); found {
			known = rest != "" && dateLayouts[rest[0]] != ""
			rest = rest[min(1, len(rest)):]
		}
	}
	t := s.Args[0]
	return onlyIf(known && isMoment(t), total(func(c *Call, i int) int64 {
		date, clock := split(t, c.word(0, i))
		if !finiteDate(date) {
			return c.put(appendDate(c.scratch(), date))
		}
		return c.put(appendMoment(c.scratch(), format, momentOf(date, clock)))
	}))
}

func appendMoment(text []byte, format string, moment time.Time) []byte {
	for {
		before, rest, found := strings.Cut(format, "%")
		switch text = append(text, before...); {
		case !found:
			return text
		case rest[0] == 'Y' && moment.Year() < 0:
			text = strconv.AppendInt(text, int64(moment.Year()), 10)
		default:
			text = moment.AppendFormat(text, dateLayouts[rest[0]])
		}
		format = rest[1:]
	}
}
