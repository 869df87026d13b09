package cabi

import "unsafe"

// Value is one SQL value with its type. It is valid until the Scope that owns it closes.
type Value uintptr

var (
	valueDestroy       = declare("value_destroy")
	valueCreateBigint  = declare("value_create_bigint")
	valueCreateNull    = declare("value_create_null")
	valueCreateType    = declare("value_create_type")
	valueCreateVarchar = declare("value_create_varchar")
	valueGetBigint     = declare("value_get_bigint")
	valueGetChild      = declare("value_get_child")
	valueGetChildCount = declare("value_get_child_count")
	valueGetType       = declare("value_get_type")
	valueGetTypeOf     = declare("value_get_logical_type")
	valueIsNull        = declare("value_is_null")
	valueToString      = declare("value_to_string")
)

func (s *Scope) ownValue(handle uintptr) Value { return Value(s.own(handle, valueDestroy)) }

// NewText returns a VARCHAR.
func (c *Context) NewText(text string) Value {
	return c.ownValue(valueCreateVarchar.get(c.factory(), uintptr(str(text))))
}

// NewInteger returns a BIGINT.
func (c *Context) NewInteger(number int64) Value {
	return c.ownValue(valueCreateBigint.get(c.factory(), uintptr(number)))
}

// NewNull returns the NULL of a type.
func (c *Context) NewNull(t Type) Value {
	return c.ownValue(valueCreateNull.get(c.factory(), uintptr(t)))
}

// NewTypeValue returns a type as a value, to serve as the parameter of another type.
func (c *Context) NewTypeValue(t Type) Value {
	return c.ownValue(valueCreateType.get(c.factory(), uintptr(t)))
}

// IsNull reports whether the value is NULL.
func (v Value) IsNull() bool { return valueIsNull.get(uintptr(v)) != 0 }

// Integer returns a number that fits a BIGINT.
func (v Value) Integer() int64 { return int64(valueGetBigint.get(uintptr(v))) }

// String returns the value as a cast to VARCHAR would.
func (v Value) String() string {
	length := valueToString.get(uintptr(v), 0, 0)
	buffer := make([]byte, length+1) // the host adds a terminator
	valueToString.get(uintptr(v), uintptr(unsafe.Pointer(&buffer[0])), length+1)
	return string(buffer[:length])
}

// Items returns the elements of a list.
func (v Value) Items(scope *Scope) []Value {
	items := make([]Value, valueGetChildCount.get(uintptr(v)))
	for i := range items {
		items[i] = scope.ownValue(valueGetChild.get(uintptr(v), uintptr(i)))
	}
	return items
}

// Type returns the type of the value.
func (v Value) Type(scope *Scope) Type { return scope.ownType(valueGetTypeOf.get(uintptr(v))) }

// AsType returns the type that is the content of the value.
func (v Value) AsType(scope *Scope) Type { return scope.ownType(valueGetType.get(uintptr(v))) }
