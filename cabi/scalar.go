package cabi

import (
	"unsafe"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

// Scalar is a volatile function that returns text, for one row at a time: it serves to compute
// the argument of a table function while a statement is being bound.
type Scalar struct {
	Signature
	Returns Type
	// Exec returns "" for NULL.
	Exec func(context *Context, arguments []Vector) string
}

var (
	scalarFamily           = declareFamily("scalar")
	scalarSetExec          = declare("scalar_function_set_exec_callback")
	scalarSetProperty      = declare("scalar_function_set_property")
	scalarSetUserData      = declare("scalar_function_set_user_data")
	scalarGetArgument      = declare("scalar_function_exec_get_arg")
	scalarGetArgumentCount = declare("scalar_function_exec_get_arg_count")
	scalarGetResult        = declare("scalar_function_exec_get_result")
	scalarGetRowCount      = declare("scalar_function_exec_get_row_count")
	scalarGetUserData      = declare("scalar_function_exec_get_user_data")
)

// AddScalar registers a scalar function.
func (l *Loader) AddScalar(scalar Scalar) {
	function := l.begin(scalarFamily, scalar.Signature, scalar.Returns)
	scalarSetProperty.do(function, stability, volatile)
	scalarSetProperty.do(function, nullHandling, seesNulls)
	scalarSetExec.do(function, onScalarExec.address())
	attach(scalarSetUserData, function, scalar)
	scalarFamily.register.do(l.extension, function)
}

func scalarExec(call *callback) {
	scalar := lent[Scalar](scalarGetUserData.get(call.info))
	if scalarGetRowCount.get(call.info) != 1 {
		fault.Raise(fault.InvalidInput, "%s is internal to quiver", scalar.Name)
	}
	arguments := make([]Vector, scalarArgumentCount(call.info))
	for i := range arguments {
		arguments[i] = Vector(scalarGetArgument.get(call.info, uintptr(i)))
	}
	result, text := Vector(scalarGetResult.get(call.info)), scalar.Exec(&call.Context, arguments)
	result.SetText(text)
	if text == "" {
		result.SetNull(0)
	}
}

func scalarArgumentCount(info uintptr) uintptr {
	var counts [4]uintptr // fixed and variadic, by position and then by name
	scalarGetArgumentCount.do(info, uintptr(unsafe.Pointer(&counts[0])), uintptr(unsafe.Pointer(&counts[1])),
		uintptr(unsafe.Pointer(&counts[2])), uintptr(unsafe.Pointer(&counts[3])))
	return counts[0] + counts[1]
}
