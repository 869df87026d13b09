package cabi

import (
	"unsafe"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

// Sink is an aggregate that takes in the rows of its last argument and returns true. It
// serves one group only.
type Sink struct {
	Signature
	Bind func(Binding) Target
	// Grouped is the error for a call that DuckDB runs for several groups.
	Grouped error
}

// Target is a bound call of a Sink.
type Target interface {
	NewState() State
	Releaser
}

// State is one thread's share of a run of a Target, or the share that the others are combined into.
type State interface {
	Update(rows Vector, count int)
	Combine(source State)
	Finalize()
	Releaser
}

type boundSink struct {
	Target
	sink *Sink
}

var (
	sinkFamily      = declareFamily("aggregate")
	sinkSetProperty = declare("aggregate_function_set_property")
	sinkSetUserData = declare("aggregate_function_set_user_data")
	sinkCallbacks   = map[callbackKind]*function{
		onSinkBind:     declare("aggregate_function_set_bind_callback"),
		onSinkSize:     declare("aggregate_function_set_size_callback"),
		onSinkInit:     declare("aggregate_function_set_init_callback"),
		onSinkUpdate:   declare("aggregate_function_set_update_callback"),
		onSinkCombine:  declare("aggregate_function_set_combine_callback"),
		onSinkFinalize: declare("aggregate_function_set_finalize_callback"),
		onSinkDestroy:  declare("aggregate_function_set_destroy_callback"),
	}

	sizeSetStateSize  = declare("aggregate_function_size_set_state_size")
	initGetCount      = declare("aggregate_function_init_get_state_count")
	initGetData       = declare("aggregate_function_init_get_bind_data")
	initGetStates     = declare("aggregate_function_init_get_states")
	updateGetArgument = declare("aggregate_function_update_get_arg")
	updateGetCount    = declare("aggregate_function_update_get_row_count")
	updateGetData     = declare("aggregate_function_update_get_bind_data")
	updateGetStates   = declare("aggregate_function_update_get_states")
	combineGetCount   = declare("aggregate_function_combine_get_state_count")
	combineGetData    = declare("aggregate_function_combine_get_bind_data")
	combineGetSources = declare("aggregate_function_combine_get_sources")
	combineGetTargets = declare("aggregate_function_combine_get_targets")
	finalizeGetCount  = declare("aggregate_function_finalize_get_state_count")
	finalizeGetData   = declare("aggregate_function_finalize_get_bind_data")
	finalizeGetOffset = declare("aggregate_function_finalize_get_result_offset")
	finalizeGetResult = declare("aggregate_function_finalize_get_result")
	finalizeGetStates = declare("aggregate_function_finalize_get_states")
	destroyGetCount   = declare("aggregate_function_destroy_get_state_count")
	destroyGetStates  = declare("aggregate_function_destroy_get_states")
)

// AddSink registers an aggregate.
func (l *Loader) AddSink(sink Sink) {
	function := l.begin(sinkFamily, sink.Signature, l.NewType(Boolean))
	sinkSetProperty.do(function, nullHandling, seesNulls)
	for kind, set := range sinkCallbacks {
		set.do(function, kind.address())
	}
	attach(sinkSetUserData, function, &sink)
	sinkFamily.register.do(l.extension, function)
}

func sinkBind(call *callback) {
	sink := lent[*Sink](bindGetUserData.get(call.info))
	attach(bindSetData, call.info, boundSink{sink.Bind(Binding{&call.Context, call.info}), sink})
}

// The host's memory for a state is one word, which holds a lent State.

func sinkSize(call *callback) { sizeSetStateSize.do(call.info, unsafe.Sizeof(uintptr(0))) }

func states(info uintptr, getStates, getCount *function) []uintptr {
	return unsafe.Slice(at[uintptr](getStates.get(info)), getCount.get(info))
}

// only returns the state that all the addresses name.
func (b boundSink) only(addresses []uintptr) State {
	if !column.Constant(addresses) {
		fault.Check(b.sink.Grouped)
	}
	return lent[State](*at[uintptr](addresses[0]))
}

func sinkInit(call *callback) {
	addresses := states(call.info, initGetStates, initGetCount)
	for _, address := range addresses {
		*at[uintptr](address) = 0 // the host destroys them even if this fails
	}
	bound := lent[boundSink](initGetData.get(call.info))
	if len(addresses) > 1 {
		fault.Check(bound.sink.Grouped)
	}
	for _, address := range addresses {
		*at[uintptr](address) = lend(bound.NewState())
	}
}

func sinkUpdate(call *callback) {
	bound := lent[boundSink](updateGetData.get(call.info))
	if rows := states(call.info, updateGetStates, updateGetCount); len(rows) > 0 {
		last := uintptr(len(bound.sink.Parameters) - 1)
		bound.only(rows).Update(Vector(updateGetArgument.get(call.info, last)), len(rows))
	}
}

func sinkCombine(call *callback) {
	bound := lent[boundSink](combineGetData.get(call.info))
	if sources := states(call.info, combineGetSources, combineGetCount); len(sources) > 0 {
		bound.only(states(call.info, combineGetTargets, combineGetCount)).Combine(bound.only(sources))
	}
}

func sinkFinalize(call *callback) {
	groups := states(call.info, finalizeGetStates, finalizeGetCount)
	if len(groups) == 0 {
		return
	}
	lent[boundSink](finalizeGetData.get(call.info)).only(groups).Finalize()
	results := vectorGetData.get(finalizeGetResult.get(call.info)) + finalizeGetOffset.get(call.info)
	for i := range uintptr(len(groups)) {
		*at[bool](results + i) = true
	}
}

func sinkDestroy(call *callback) {
	for _, address := range states(call.info, destroyGetStates, destroyGetCount) {
		if word := at[uintptr](address); *word != 0 {
			state := *word
			*word = 0
			giveBack(state)
		}
	}
}
