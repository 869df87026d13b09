// Package cabi is DuckDB's C API v2, as far as quiver uses it. No other package imports C.
//
// The package links to nothing: each host function is declared by name and bound when the
// extension loads. A failed call raises a fault, which the callback that is running reports to
// DuckDB, as it does a panic. Every handle that quiver owns belongs to a Scope.
package cabi

// #cgo linux LDFLAGS: -ldl
// #include "shim.h"
import "C"

import (
	"strings"
	"unsafe"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

// function is a host function, named without its prefix duckdb_v2_.
type function struct {
	name    string
	address C.uintptr_t
}

var declared []*function

func declare(name string) *function {
	f := &function{name: name}
	declared = append(declared, f)
	return f
}

// reply holds the outputs of a call. A second output starts at index 2.
type reply [4]uintptr

func (f *function) invoke(outputs int, arguments []uintptr) C.quiver_reply {
	var packed C.quiver_arguments
	for i, argument := range arguments {
		packed.words[i] = C.uintptr_t(argument)
	}
	return C.quiver_call(f.address, C.int(len(arguments)), C.int(outputs), packed)
}

// do calls a function that has no output. The directive keeps Go memory whose address is converted
// in the argument list alive and in place.
//
//go:uintptrescapes
func (f *function) do(arguments ...uintptr) { checked(f.invoke(0, arguments)) }

// get calls a function whose output is one word.
//
//go:uintptrescapes
func (f *function) get(arguments ...uintptr) uintptr { return checked(f.invoke(1, arguments))[0] }

// fetch calls a function with one wide output, or with two.
//
//go:uintptrescapes
func (f *function) fetch(outputs int, arguments ...uintptr) reply {
	return checked(f.invoke(outputs, arguments))
}

func (f *function) doWithDouble(handle uintptr, value float64) {
	checked(C.quiver_call_with_double(f.address, C.uintptr_t(handle), C.double(value)))
}

func (f *function) destroy(handle uintptr) { C.quiver_destroy(f.address, C.uintptr_t(handle)) }

func outputsOf(raw C.quiver_reply) reply { return *(*reply)(unsafe.Pointer(&raw.out)) }

// text copies a first output that is a string.
func (r reply) text() string { return strings.Clone(unsafe.String(at[byte](r[0]), r[1])) }

// at returns host memory, which Go's collector neither moves nor frees.
func at[T any](address uintptr) *T { return (*T)(unsafe.Add(unsafe.Pointer(nil), address)) }

// str returns text as the host takes it. A Go string has the same layout.
func str(text string) unsafe.Pointer { return unsafe.Pointer(&text) }

func flag(value bool) uintptr {
	if value {
		return 1
	}
	return 0
}

var (
	errorDestroy = declare("error_info_destroy")
	errorGetText = declare("error_info_get_raw_text")
	errorSetCode = declare("error_info_set_code")
	errorSetText = declare("error_info_set_text")
)

// errorCodes are the host's codes for each class. A bug is not reported as the host's internal
// error, which would invalidate the database.
var errorCodes = [...]int32{
	fault.InvalidInput: 2001, fault.OutOfRange: 2003, fault.OutOfMemory: 3002, fault.Conversion: 4001,
	fault.Binder: 5003, fault.Parser: 5001, fault.Catalog: 6001, fault.NotImplemented: 5009,
	fault.Interrupt: 8003, fault.Bug: 2001,
}

func checked(raw C.quiver_reply) reply {
	if raw.code != 0 {
		raiseHostError(int32(raw.code), uintptr(raw.error))
	}
	return outputsOf(raw)
}

func raiseHostError(code int32, info uintptr) {
	message := outputsOf(errorGetText.invoke(1, []uintptr{info})).text()
	errorDestroy.destroy(info)
	for class, known := range errorCodes {
		if known == code {
			fault.Raise(fault.Class(class), "%s", message)
		}
	}
	fault.Raise(fault.InvalidInput, "%s", message)
}

// report fills the error slot of a callback.
func report(slot uintptr, err error) {
	message := strings.ToValidUTF8(err.Error(), "?")
	_ = fault.Catch(func() { // nobody is left to tell if this fails
		errorSetCode.do(slot, uintptr(errorCodes[fault.ClassOf(err)]))
		errorSetText.do(slot, uintptr(str(message)))
	})
}

// Thread is one of the host's threads.
type Thread uintptr

// CurrentThread returns the thread on which a callback runs.
func CurrentThread() Thread { return Thread(C.quiver_thread()) }
