package expr

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

// Settings returns the text of one of the host's settings, as binder.Host.Setting does.
type Settings func(name string) string

// defaults are the values under which the kernels are right. A host that lacks a setting gives "".
var defaults = map[string][]string{
	kernel.DefaultCollation: {"", "binary", "c", "posix"},
	kernel.DivisionErrors:   {"", "true"},
	kernel.TimeZone:         {"utc", "etc/utc"},
	kernel.IEEEFloats:       {"", "true"},
}

// Check returns an Unsupported error that names the first function, overload or setting in e that
// the evaluator does not match exactly.
func (e *Expr) Check(settings Settings) error {
	if e.Kind == Lambda {
		return e.Body.Check(settings)
	}
	if !representable(e.Type) {
		return fault.Unsupported("a value of type %s", e.Type)
	}
	for _, arg := range e.Args {
		if err := arg.Check(settings); err != nil {
			return err
		}
	}
	if e.Kind != Call || e.isControl() {
		return nil
	}
	overload, err := e.overload()
	if setting := overload.Assumes; err == nil && setting != "" {
		if value := settings(setting); !slices.Contains(defaults[setting], strings.ToLower(value)) {
			return fault.Unsupported("the function %s under %s = %s", e.Name, setting, value)
		}
		if calendar := "Calendar"; setting == kernel.TimeZone && settings(calendar) != "gregorian" {
			return fault.Unsupported("the function %s under %s = %s", e.Name, calendar, settings(calendar))
		}
	}
	return err
}

func representable(t *column.Type) bool {
	return t.Layout != 0 && !slices.ContainsFunc(t.Fields, func(field column.Field) bool { return !representable(field.Type) })
}

// CanFail reports whether evaluating e may raise an error on some row. It errs toward true.
func (e *Expr) CanFail() bool {
	switch {
	case e.Kind == Lambda:
		return e.Body.CanFail()
	case e.Kind != Call || e.Name == Try:
		return false
	case slices.ContainsFunc(e.Args, (*Expr).CanFail):
		return true
	case e.isControl():
		return false
	}
	overload, _ := e.overload()
	return !overload.Total
}

// isControl reports whether a call decides for itself on which rows its arguments are evaluated.
func (e *Expr) isControl() bool {
	return e.Name == Case || e.Name == Coalesce || e.Name == Try || e.takesLambda()
}

func (e *Expr) overload() (kernel.Overload, error) {
	s := &kernel.Signature{Name: e.Name, Result: e.Type, Literals: make([]*column.Value, len(e.Args))}
	for i, arg := range e.Args {
		s.Args = append(s.Args, arg.Type)
		if arg.Kind == Constant && !arg.Value.Null {
			s.Literals[i] = &arg.Value
		}
	}
	return scalar.Bind(s)
}
