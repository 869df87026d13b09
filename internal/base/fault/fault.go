// Package fault carries SQL errors out of deep kernels.
//
// A loop over rows cannot afford an error result on every allocation and every addition, so it
// calls Raise, which unwinds to the nearest Catch. Every goroutine and every host callback starts
// with a Catch, which also turns a bug's panic into an error: nothing here ends the process.
package fault

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// Class is the kind of SQL error, which the host shows before the message.
type Class uint8

// The classes of error that quiver reports.
const (
	InvalidInput Class = iota
	OutOfRange
	OutOfMemory
	Conversion
	Binder
	Parser
	Catalog
	NotImplemented
	Interrupt
	// Bug is a fault in quiver. It is never shown as the host's INTERNAL error, which would
	// invalidate the user's database.
	Bug
)

// Error is a SQL error.
type Error struct {
	Class   Class
	Message string
	// Stack is where a Bug happened.
	Stack string
}

func (e *Error) Error() string { return e.Message }

// New returns an error of the given class.
func New(class Class, format string, args ...any) error {
	return &Error{Class: class, Message: fmt.Sprintf(format, args...)}
}

// Unsupported returns the reason why a construct stays with DuckDB.
func Unsupported(format string, args ...any) error {
	return New(NotImplemented, format, args...)
}

// ClassOf returns the class of err, or InvalidInput if it has none.
func ClassOf(err error) Class {
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Class
	}
	return InvalidInput
}

type raised struct{ err error }

// Raise unwinds to the nearest Catch with an error of the given class.
func Raise(class Class, format string, args ...any) {
	panic(raised{New(class, format, args...)})
}

// Refuse raises an Unsupported error.
func Refuse(format string, args ...any) { Raise(NotImplemented, format, args...) }

// Check unwinds to the nearest Catch if err is not nil.
func Check(err error) {
	if err != nil {
		panic(raised{err})
	}
}

// Catch runs f and returns what it raised. Any other panic is a Bug, and so is a bad address that
// ExplainFaults does not cover.
func Catch(f func()) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case raised:
			err = cause.err
		default:
			err = explanationOf(cause)
			if err == nil {
				err = &Error{Class: Bug, Message: fmt.Sprint("a bug in quiver: ", cause), Stack: string(debug.Stack())}
			}
		}
	}()
	f()
	return nil
}
