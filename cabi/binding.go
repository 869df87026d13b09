package cabi

// Binding is a call of a Sink or a Table function that DuckDB is binding.
type Binding struct {
	*Context
	info uintptr
}

var (
	bindGetArgumentType  = declare("function_bind_get_arg_type")
	bindGetArgumentValue = declare("function_bind_get_arg_value")
	bindGetUserData      = declare("function_bind_get_user_data")
	bindSetData          = declare("function_bind_set_bind_data")
)

// Type returns the type of an argument.
func (b Binding) Type(index int) Type {
	return b.ownType(bindGetArgumentType.get(b.info, uintptr(index)))
}

// Value returns an argument, which must be constant.
func (b Binding) Value(index int) Value {
	return b.ownValue(bindGetArgumentValue.get(b.info, uintptr(index)))
}
