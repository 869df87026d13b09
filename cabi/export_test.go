package cabi

// CallbackKinds is the number of kinds of callback, of which loading is the last.
const CallbackKinds = len(handlers)

// InitKind is the callback after whose failure DuckDB drops a state without destroying it.
const InitKind = int(onSinkInit)

// ReadSlots returns the table of a DuckDB version.
var ReadSlots = readSlots

// PanicIn makes each callback of one kind panic, until the function that it returns is called.
func PanicIn(kind int) (stop func()) {
	hook := func(called callbackKind) {
		if int(called) == kind {
			panic("injected")
		}
	}
	afterCallback.Store(&hook)
	return func() { afterCallback.Store(nil) }
}
