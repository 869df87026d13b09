// Package sqllogic runs sqllogictest files in DuckDB's dialect.
//
// It knows require, statement ok|error, query (with sort modes, labels, hashed results and
// <REGEX>:), named connections, loop, foreach, concurrentloop, skipif and onlyif on loop variables,
// and reset label. Anything else is an error, as is a label whose result nothing is compared with.
package sqllogic

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A record is one directive with the lines that belong to it.
type record struct {
	line       int
	directive  string
	arguments  []string
	conditions []condition
	sql        string
	// expected is the lines after "----".
	expected []string
	// variables, values and body belong to a loop. Each value holds one text for each variable.
	variables []string
	values    [][]string
	body      []record
}

// A condition compares a loop variable with a text, and lets its record run if that gives want.
type condition struct {
	variable, text string
	want           bool
}

type parser struct {
	lines []string
	next  int
}

// A failure is an error at a line of the file.
type failure struct {
	line int
	err  error
}

func (f failure) Error() string { return fmt.Sprintf("%d: %v", f.line, f.err) }

func at(line int, err error) error {
	if _, placed := errors.AsType[failure](err); placed || err == nil {
		return err
	}
	return failure{line, err}
}

func parse(text string) ([]record, error) {
	p := parser{lines: strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")}
	return p.block(false)
}

func (p *parser) block(inLoop bool) ([]record, error) {
	var records []record
	var conditions []condition
	for p.next < len(p.lines) {
		words := strings.Fields(p.lines[p.next])
		p.next++
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		r := record{line: p.next, directive: words[0], arguments: words[1:], conditions: conditions}
		switch {
		case r.directive == "endloop" && inLoop:
			return records, nil
		case r.directive == "skipif" || r.directive == "onlyif":
			c, err := parseCondition(r)
			if err != nil {
				return nil, at(r.line, err)
			}
			conditions = append(conditions, c)
		default:
			if err := p.complete(&r); err != nil {
				return nil, at(r.line, err)
			}
			records, conditions = append(records, r), nil
		}
	}
	if inLoop {
		return nil, errors.New("the loop has no endloop")
	}
	return records, nil
}

var (
	conditionForm = regexp.MustCompile(`^(\w+)(=|<>)(\S+)$`)
	// forms gives the arguments that each directive takes.
	forms = map[string]*regexp.Regexp{
		"require":        regexp.MustCompile(`^\w+$`),
		"reset":          regexp.MustCompile(`^label \S+$`),
		"statement":      regexp.MustCompile(`^(ok|error)( \S+)?$`),
		"query":          regexp.MustCompile(`^[ITR]+( \S+){0,2}$`),
		"loop":           regexp.MustCompile(`^\w+ -?\d+ -?\d+$`),
		"concurrentloop": regexp.MustCompile(`^\w+ -?\d+ -?\d+$`),
		"foreach":        regexp.MustCompile(`^\w+(,\w+)*( \S+)+$`),
	}
)

func parseCondition(r record) (condition, error) {
	parts := conditionForm.FindStringSubmatch(strings.Join(r.arguments, " "))
	if parts == nil {
		return condition{}, fmt.Errorf("%s takes variable=value or variable<>value", r.directive)
	}
	return condition{parts[1], parts[3], (parts[2] == "=") == (r.directive == "onlyif")}, nil
}

func (p *parser) complete(r *record) (err error) {
	form, known := forms[r.directive]
	if !known {
		return fmt.Errorf("unknown directive %q", r.directive)
	}
	if !form.MatchString(strings.Join(r.arguments, " ")) {
		return fmt.Errorf("the arguments of %s must match %s", r.directive, form)
	}
	switch r.directive {
	case "statement", "query":
		return p.sqlAndExpectation(r)
	case "loop", "concurrentloop", "foreach":
		if err := r.listValues(); err != nil {
			return err
		}
		r.body, err = p.block(true)
	}
	return err
}

func (p *parser) sqlAndExpectation(r *record) error {
	start := p.next
	for p.next < len(p.lines) && p.lines[p.next] != "" {
		p.next++
	}
	lines := p.lines[start:p.next]
	divider := slices.Index(lines, "----")
	if divider >= 0 {
		lines, r.expected = lines[:divider], lines[divider+1:]
	}
	r.sql = strings.Join(lines, "\n")
	switch {
	case r.sql == "":
		return errors.New("the SQL is missing")
	case r.arguments[0] == "ok" && divider >= 0:
		return errors.New("statement ok takes no expected result")
	case r.arguments[0] == "error" && divider < 0:
		return errors.New("statement error needs ---- and the expected message")
	}
	return nil
}

const (
	signedTypes   = "TINYINT SMALLINT INTEGER BIGINT HUGEINT"
	unsignedTypes = "UTINYINT USMALLINT UINTEGER UBIGINT UHUGEINT"
	integralTypes = signedTypes + " " + unsignedTypes
	numericTypes  = integralTypes + " FLOAT DOUBLE"
)

var typeGroups = strings.NewReplacer("<signed>", signedTypes, "<unsigned>", unsignedTypes,
	"<integral>", integralTypes, "<numeric>", numericTypes, "<alltypes>", numericTypes+" BOOL INTERVAL VARCHAR")

func (r *record) listValues() error {
	r.variables = strings.Split(r.arguments[0], ",")
	if r.directive == "foreach" {
		for word := range strings.FieldsSeq(typeGroups.Replace(strings.Join(r.arguments[1:], " "))) {
			value := strings.SplitN(word, ",", len(r.variables))
			if len(value) != len(r.variables) {
				return fmt.Errorf("%q has no value for each of %s", word, r.arguments[0])
			}
			r.values = append(r.values, value)
		}
		return nil
	}
	start, errStart := strconv.Atoi(r.arguments[1])
	end, errEnd := strconv.Atoi(r.arguments[2])
	if errStart != nil || errEnd != nil || start >= end {
		return errors.New("the loop would never run")
	}
	for value := start; value < end; value++ {
		r.values = append(r.values, []string{strconv.Itoa(value)})
	}
	return nil
}
