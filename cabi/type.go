package cabi

import "unsafe"

// Type is a logical type. It is valid until the Scope that owns it closes.
type Type uintptr

// TypeID is the host's number for a kind of type.
type TypeID uint32

// The kinds of type that functions are declared with.
const (
	Any     TypeID = 3
	Boolean TypeID = 10
	BigInt  TypeID = 14
	Varchar TypeID = 25
	UBigInt TypeID = 31
	List    TypeID = 101
)

// TypeParameter is a part of a type, such as a width, a field or a collation. Its name may be empty.
type TypeParameter struct {
	Name  string
	Value Value
}

var (
	typeDestroy       = declare("logical_type_destroy")
	typeGetID         = declare("logical_type_get_id")
	typeGetName       = declare("logical_type_get_name")
	typeGetParam      = declare("logical_type_get_param")
	typeGetParamCount = declare("logical_type_get_param_count")
	typeFromID        = declare("factory_create_type_from_id")
	typeFromText      = declare("factory_create_type_from_text")
	typeWithAlias     = declare("factory_create_type_with_alias")
)

func (s *Scope) ownType(handle uintptr) Type { return Type(s.own(handle, typeDestroy)) }

// NewType returns the type of a kind with the given parameters.
func (c *Context) NewType(id TypeID, parameters ...TypeParameter) Type {
	names, values := make([]string, len(parameters)), make([]Value, len(parameters))
	for i, parameter := range parameters {
		names[i], values[i] = parameter.Name, parameter.Value
	}
	return c.ownType(typeFromID.get(c.factory(), uintptr(id), uintptr(unsafe.Pointer(unsafe.SliceData(names))),
		uintptr(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(parameters))))
}

// ParseType returns the type that SQL text names.
func (c *Context) ParseType(text string) Type {
	return c.ownType(typeFromText.get(c.factory(), uintptr(str(text))))
}

// NewAlias returns a type under another name, as JSON is to VARCHAR.
func (c *Context) NewAlias(base Type, alias string) Type {
	return c.ownType(typeWithAlias.get(c.factory(), uintptr(base), uintptr(str(alias))))
}

// ID returns the kind of the type.
func (t Type) ID() TypeID { return TypeID(typeGetID.get(uintptr(t))) }

// Name returns the alias of the type, or else the name of its kind.
func (t Type) Name() string { return typeGetName.fetch(1, uintptr(t)).text() }

// ParameterCount returns the number of the type's parts, which for an ENUM are its labels.
func (t Type) ParameterCount() int { return int(typeGetParamCount.get(uintptr(t))) }

// Parameters returns the parts of the type.
func (t Type) Parameters(scope *Scope) []TypeParameter {
	parameters := make([]TypeParameter, t.ParameterCount())
	for i := range parameters {
		out := typeGetParam.fetch(2, uintptr(t), uintptr(i))
		parameters[i] = TypeParameter{out.text(), scope.ownValue(out[2])}
	}
	return parameters
}
