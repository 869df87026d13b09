package cabi

// #include "shim.h"
import "C"

import (
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

// callbackKind tells the callbacks apart, which all enter Go through one function.
type callbackKind int

const (
	onScalarExec    callbackKind = C.QUIVER_SCALAR_EXEC
	onSinkBind      callbackKind = C.QUIVER_SINK_BIND
	onSinkSize      callbackKind = C.QUIVER_SINK_SIZE
	onSinkInit      callbackKind = C.QUIVER_SINK_INIT
	onSinkUpdate    callbackKind = C.QUIVER_SINK_UPDATE
	onSinkCombine   callbackKind = C.QUIVER_SINK_COMBINE
	onSinkFinalize  callbackKind = C.QUIVER_SINK_FINALIZE
	onSinkDestroy   callbackKind = C.QUIVER_SINK_DESTROY
	onTableBind     callbackKind = C.QUIVER_TABLE_BIND
	onTableOpen     callbackKind = C.QUIVER_TABLE_OPEN
	onTableJoin     callbackKind = C.QUIVER_TABLE_JOIN
	onTableExec     callbackKind = C.QUIVER_TABLE_EXEC
	onTableProgress callbackKind = C.QUIVER_TABLE_PROGRESS
	onOptionUpdate  callbackKind = C.QUIVER_OPTION_UPDATE
	onLoad          callbackKind = C.QUIVER_LOAD
)

// callback is what the host passed to one callback. The fields that its kind lacks are zero.
type callback struct {
	Context
	info, result uintptr
}

var handlers = [...]func(*callback){
	onScalarExec: scalarExec,
	onSinkBind:   sinkBind, onSinkSize: sinkSize, onSinkInit: sinkInit, onSinkUpdate: sinkUpdate,
	onSinkCombine: sinkCombine, onSinkFinalize: sinkFinalize, onSinkDestroy: sinkDestroy,
	onTableBind: tableBind, onTableOpen: tableOpen, onTableJoin: tableJoin, onTableExec: tableExec,
	onTableProgress: tableProgress,
	onOptionUpdate:  optionUpdate,
	onLoad:          load,
}

// afterCallback lets tests inject a panic into any callback.
var afterCallback atomic.Pointer[func(callbackKind)]

func (k callbackKind) address() uintptr { return uintptr(C.quiver_callback(C.int(k))) }

func releaseCallback() uintptr { return uintptr(C.quiver_release()) }

//export quiverCallback
func quiverCallback(kind C.int, info, result, context, errorSlot C.uintptr_t) {
	err := fault.Catch(func() {
		call := &callback{Context: Context{handle: uintptr(context)}, info: uintptr(info), result: uintptr(result)}
		defer call.Close()
		handlers[kind](call)
		if hook := afterCallback.Load(); hook != nil {
			(*hook)(callbackKind(kind))
		}
	})
	if err != nil {
		report(uintptr(errorSlot), err)
	}
}

//export quiverRelease
func quiverRelease(handle C.uintptr_t) {
	_ = fault.Catch(func() { giveBack(uintptr(handle)) }) // the host takes no error from a destructor
}
