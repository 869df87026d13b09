package varchar

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

// The formats must be constant, and may use only the plainest of DuckDB's directives.
var formats = []kernel.Definition{
	kernel.Define("format", nil, bindFormat(regexp.MustCompile(`{{|}}|{}|[{}]`))),
	kernel.Define("printf", nil, bindFormat(regexp.MustCompile(`%(?:%|s|\d{0,2}d)?`))),
}

// field is the place of an argument in a format.
type field struct {
	// before is the text since the previous field.
	before string
	// An integer is padded to a width.
	integer bool
	width   int
	padding byte
}

//go:noinline
func bindFormat(directives *regexp.Regexp) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		format, constant := s.LiteralText(0)
		fields, tail, known := parseFormat(format, directives, s.Args[1:])
		return kernel.OnlyIf(constant && known, kernel.Total(func(c *kernel.Call, i int) int64 {
			built := c.Scratch(0)
			for n, f := range fields {
				built = c.Append(built, f.before)
				if f.integer {
					built = AppendPadded(c.Grow(built, f.width+longestInteger), c.Word(n+1, i), f.width, f.padding)
				} else {
					built = c.Append(built, c.Text(n+1, i))
				}
			}
			return c.Heap.PutBytes(c.Append(built, tail))
		}).Costing(50))
	}
}

// parseFormat returns a field for each argument and the text after the last, if the directives suit the arguments.
func parseFormat(format string, directives *regexp.Regexp, args []*column.Type) (fields []field, tail string, known bool) {
	end := 0
	for _, match := range directives.FindAllStringIndex(format, -1) {
		directive := format[match[0]:match[1]]
		tail += format[end:match[0]]
		end = match[1]
		if directive == "%%" || directive == "{{" || directive == "}}" {
			tail += directive[:1]
			continue
		}
		if len(fields) == len(args) {
			return nil, "", false
		}
		id := args[len(fields)].ID
		f := field{before: tail, integer: id == column.BigInt, padding: ' '}
		switch {
		case directive == "{}" && f.integer, (directive == "{}" || directive == "%s") && id == column.Varchar:
		case strings.HasSuffix(directive, "d") && f.integer:
			f.width, _ = strconv.Atoi(directive[1 : len(directive)-1])
			if directive[1] == '0' {
				f.padding = '0'
			}
		default:
			return nil, "", false
		}
		fields, tail = append(fields, f), ""
	}
	return fields, tail + format[end:], len(fields) == len(args)
}

const longestInteger = len("-9223372036854775808")

// AppendPadded appends an integer in at least width bytes. Zeros go after its sign, and spaces before.
func AppendPadded(text []byte, n int64, width int, padding byte) []byte {
	var buffer [longestInteger]byte
	digits := strconv.AppendInt(buffer[:0], n, 10)
	missing := width - len(digits)
	if n < 0 && padding == '0' {
		text, digits = append(text, '-'), digits[1:]
	}
	for range missing {
		text = append(text, padding)
	}
	return append(text, digits...)
}
