package sqllogic

import (
	"crypto/md5"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/client/textdb"
)

type sortMode uint8

const (
	noSort sortMode = iota
	rowSort
	valueSort
)

var sortModes = map[string]sortMode{"nosort": noSort, "rowsort": rowSort, "sort": rowSort, "valuesort": valueSort}

// arrange returns the table in the form in which it is compared with another query's.
func (mode sortMode) arrange(table *textdb.Table) *textdb.Table {
	if mode == valueSort {
		values := &textdb.Table{Columns: make([]textdb.Column, 1)}
		for _, cell := range slices.Concat(table.Rows...) {
			values.Rows = append(values.Rows, textdb.Row{cell})
		}
		table = values
	}
	if mode != noSort {
		table.Sort()
	}
	return table
}

// A value is a cell as a test file spells it.
type value struct {
	text string
	kind textdb.Kind
}

var booleans = map[string]string{"true": "1", "false": "0"}

func newValue(text string, kind textdb.Kind) value {
	if digit, ok := booleans[strings.ToLower(text)]; ok && kind == textdb.Boolean {
		text = digit
	}
	if text == "" {
		text = "(empty)"
	}
	return value{strings.ReplaceAll(text, "\x00", `\0`), kind}
}

// sort orders values, which are rows of the given width, by their text.
func (mode sortMode) sort(values []value, width int) []value {
	byText := func(a, b value) int { return strings.Compare(a.text, b.text) }
	switch mode {
	case rowSort:
		rows := slices.Collect(slices.Chunk(values, width))
		slices.SortStableFunc(rows, func(a, b []value) int { return slices.CompareFunc(a, b, byText) })
		return slices.Concat(rows...)
	case valueSort:
		return slices.SortedStableFunc(slices.Values(values), byText)
	default:
		return values
	}
}

var hashedForm = regexp.MustCompile(`^\d+ values hashing to [0-9a-f]{32}$`)

// checkRows compares a result with lines that hold one row or one value each, or else its hash.
func checkRows(table *textdb.Table, mode sortMode, lines []string) error {
	width := len(table.Columns)
	var got, want []value
	for index, cell := range slices.Concat(table.Rows...) {
		got = append(got, newValue(cell.String(), table.Columns[index%width].Kind))
	}
	got = mode.sort(got, width)
	if len(lines) == 1 && hashedForm.MatchString(lines[0]) {
		if hashed := hash(got); hashed != lines[0] {
			return fmt.Errorf("expected %s, got %s", lines[0], hashed)
		}
		return nil
	}
	for _, line := range lines {
		texts := []string{line}
		if width > 1 {
			texts = strings.Split(line, "\t")
		}
		for _, text := range texts {
			want = append(want, newValue(text, table.Columns[len(want)%width].Kind))
		}
	}
	want = mode.sort(want, width)
	if len(got) != len(want) {
		return fmt.Errorf("expected %d values, got %d:\n%s", len(want), len(got), show(got, width))
	}
	for index := range got {
		if !got[index].matches(want[index].text) {
			return fmt.Errorf("expected %s in row %d, column %d, got %s:\n%s",
				want[index].text, index/width+1, index%width+1, got[index].text, show(got, width))
		}
	}
	return nil
}

// writtenPrecision lets a test give a floating-point number to six digits.
const writtenPrecision = 1e-5

func (v value) matches(want string) bool {
	if matched, isPattern := matchPattern(want, v.text); isPattern {
		return matched
	}
	switch {
	case v.text == want:
		return true
	case v.kind == textdb.Float || v.kind == textdb.Double:
		return textdb.Near(v.text, want, writtenPrecision)
	case v.kind == textdb.Exact:
		a, okA := new(big.Rat).SetString(v.text)
		b, okB := new(big.Rat).SetString(want)
		return okA && okB && a.Cmp(b) == 0
	}
	return false
}

// matchPattern applies an expectation of the form <REGEX>:pattern or <!REGEX>:pattern to all of text.
func matchPattern(expectation, text string) (matched, isPattern bool) {
	marker, pattern, found := strings.Cut(expectation, ":")
	if !found || marker != "<REGEX>" && marker != "<!REGEX>" {
		return false, false
	}
	found, err := regexp.MatchString("^(?s:"+pattern+")$", text)
	return err == nil && found == (marker == "<REGEX>"), true
}

// crashes are the errors that an empty expectation does not accept.
var crashes = regexp.MustCompile(`INTERNAL Error|FATAL Error|a bug in quiver`)

func checkError(err error, want string) error {
	if err == nil {
		return fmt.Errorf("expected the error %q, but the statement succeeded", want)
	}
	matched, isPattern := matchPattern(want, err.Error())
	if !isPattern {
		// DuckDB quotes the statement after the message, and a match there would prove nothing.
		message, _, _ := strings.Cut(err.Error(), "\n\nLINE ")
		matched = strings.Contains(message, want)
	}
	if !matched || want == "" && crashes.MatchString(err.Error()) {
		return fmt.Errorf("expected the error %q, got: %w", want, err)
	}
	return nil
}

func hash(values []value) string {
	digest := md5.New()
	for _, v := range values {
		digest.Write([]byte(v.text + "\n"))
	}
	return fmt.Sprintf("%d values hashing to %x", len(values), digest.Sum(nil))
}

const shownRows = 30

func show(values []value, width int) string {
	var lines []string
	for row := range slices.Chunk(values, width) {
		if len(lines) == shownRows {
			lines = append(lines, "... "+strconv.Itoa(len(values)/width)+" rows in all")
			break
		}
		texts := make([]string, len(row))
		for index, v := range row {
			texts[index] = v.text
		}
		lines = append(lines, strings.Join(texts, "\t"))
	}
	return strings.Join(lines, "\n")
}
