// Package libm calls the C math library that DuckDB itself uses, a batch at a time, so that powers,
// logarithms and trigonometry agree with DuckDB's to the last bit.
package libm

/*
#cgo LDFLAGS: -lm
#cgo noescape apply
#cgo nocallback apply
#include <math.h>
#include <stddef.h>
#include <string.h>

typedef struct {
	const char *name;
	double (*unary)(double);
	double (*binary)(double, double);
} function;

static const function functions[] = {
	{"exp", exp}, {"log", log}, {"log2", log2}, {"log10", log10}, {"cbrt", cbrt},
	{"sin", sin}, {"cos", cos}, {"tan", tan}, {"asin", asin}, {"acos", acos}, {"atan", atan},
	{"sinh", sinh}, {"cosh", cosh}, {"tanh", tanh},
	{"pow", NULL, pow}, {"atan2", NULL, atan2}, {"fmod", NULL, fmod},
};

static const function *find(_GoString_ name) {
	for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
		const char *known = functions[i].name;
		if (strlen(known) == _GoStringLen(name) && memcmp(known, _GoStringPtr(name), _GoStringLen(name)) == 0) {
			return &functions[i];
		}
	}
	return NULL;
}

static void apply(const function *f, double *out, const double *a, const double *b, size_t count) {
	for (size_t i = 0; i < count; i++) {
		out[i] = f->unary ? f->unary(a[i]) : f->binary(a[i], b[i]);
	}
}
*/
import "C"

import "unsafe"

// Find returns the named function, or nil. It fills out from arguments that are at least as long,
// all holding the bits of doubles. A function of one argument ignores b.
func Find(name string) func(out, a, b []int64) {
	function := C.find(name)
	if function == nil {
		return nil
	}
	return func(out, a, b []int64) {
		C.apply(function, doubles(out), doubles(a[:len(out)]), doubles(b[:len(out)]), C.size_t(len(out)))
	}
}

func doubles(words []int64) *C.double { return (*C.double)(unsafe.Pointer(unsafe.SliceData(words))) }
