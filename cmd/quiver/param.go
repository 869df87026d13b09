package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/client/textdb"
)

// A param is the name of a parameter and its value as SQL.
type param struct{ name, literal string }

// params is the flag --param, which may be repeated.
type params []param

var (
	paramForm = regexp.MustCompile(`(?s)^\$?([\pL_][\pL\pN_]*)=(.*)$`)
	// plainNumber leaves out what would lose digits as a number, such as 007.
	plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d{0,17})(\.\d{1,18})?$`)
)

func (*params) String() string { return "" }
func (*params) Type() string   { return "stringArray" }

// Set takes NAME=VALUE. The value is a number if it looks like one, and otherwise a string, which may be in single quotes.
func (p *params) Set(argument string) error {
	parts := paramForm.FindStringSubmatch(argument)
	if parts == nil {
		return errors.New("write it as NAME=VALUE")
	}
	name, value := parts[1], parts[2]
	for _, earlier := range *p {
		if strings.EqualFold(earlier.name, name) {
			return fmt.Errorf("%s has a value already", name)
		}
	}
	switch {
	case plainNumber.MatchString(value):
	case len(value) >= 2 && strings.HasPrefix(value, "'") && strings.HasSuffix(value, "'"):
		value = textdb.Literal(value[1 : len(value)-1])
	default:
		value = textdb.Literal(value)
	}
	*p = append(*p, param{name, value})
	return nil
}

// option returns the value of the option params.
func (p params) option() string {
	fields := make([]string, len(p))
	for index, one := range p {
		fields[index] = textdb.Literal(one.name) + ": " + one.literal
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// variables returns statements that set a variable for each, which DuckDB takes for a $name in any statement.
func (p params) variables() string {
	var script strings.Builder
	for _, one := range p {
		fmt.Fprintf(&script, "SET VARIABLE \"%s\" = %s;", one.name, one.literal)
	}
	return script.String()
}
