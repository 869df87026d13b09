package cabi

// Table is a table function.
type Table struct {
	Signature
	Bind func(TableBinding) Source
}

// Source is a bound call of a Table function, which DuckDB may scan any number of times.
type Source interface {
	// Open starts a scan of the given columns, and says how many threads can share it.
	Open(context *Context, columns []int) (scan Scan, threads int)
	Releaser
}

// Scan is one pass over a Source. Its methods are called concurrently.
type Scan interface {
	// NewReader returns the function by which one thread fills a chunk. An empty chunk ends its share.
	NewReader() func(Chunk)
	// Progress returns the share of the scan that is done, from 0 to 1.
	Progress() float64
	Releaser
}

// TableBinding is a call of a Table function that DuckDB is binding.
type TableBinding struct {
	Binding
	result uintptr
}

var (
	tableFamily                = declareFamily("table")
	tableSetProjectionPushdown = declare("table_function_set_projection_pushdown")
	tableSetUserData           = declare("table_function_set_user_data")
	tableCallbacks             = map[callbackKind]*function{
		onTableBind:     declare("table_function_set_bind_callback"),
		onTableOpen:     declare("table_function_set_init_global_callback"),
		onTableJoin:     declare("table_function_set_init_local_callback"),
		onTableExec:     declare("table_function_set_exec_callback"),
		onTableProgress: declare("table_function_set_progress_callback"),
	}

	bindAddColumn       = declare("table_function_bind_add_result_column")
	bindSetCardinality  = declare("table_function_bind_set_cardinality")
	bindSetOrder        = declare("table_function_bind_set_order_preservation")
	openGetColumnCount  = declare("table_function_init_global_get_column_count")
	openGetColumnIndex  = declare("table_function_init_global_get_column_index")
	openGetSource       = declare("table_function_init_global_get_bind_data")
	openSetScan         = declare("table_function_init_global_set_global_state")
	openSetThreads      = declare("table_function_init_global_set_max_threads")
	joinGetScan         = declare("table_function_init_local_get_global_state")
	joinSetReader       = declare("table_function_init_local_set_local_state")
	execGetChunk        = declare("table_function_exec_get_output_chunk")
	execGetReader       = declare("table_function_exec_get_local_state")
	progressGetScan     = declare("table_function_progress_get_global_state")
	progressSetProgress = declare("table_function_progress_set_progress")
)

// AddTable registers a table function.
func (l *Loader) AddTable(table Table) {
	function := l.begin(tableFamily, table.Signature, 0)
	tableSetProjectionPushdown.do(function, flag(true))
	for kind, set := range tableCallbacks {
		set.do(function, kind.address())
	}
	attach(tableSetUserData, function, table)
	tableFamily.register.do(l.extension, function)
}

// AddColumn declares the next column of the result.
func (b TableBinding) AddColumn(name string, t Type) {
	bindAddColumn.do(b.result, uintptr(str(name)), uintptr(t))
}

// Estimate tells the optimizer how many rows to expect.
func (b TableBinding) Estimate(rows int64) {
	bindSetCardinality.do(b.result, uintptr(rows), flag(false))
}

// DropOrder tells DuckDB that the order of the rows means nothing.
func (b TableBinding) DropOrder() {
	const noOrder = 0
	bindSetOrder.do(b.result, noOrder)
}

func tableBind(call *callback) {
	table := lent[Table](bindGetUserData.get(call.info))
	attach(bindSetData, call.info, table.Bind(TableBinding{Binding{&call.Context, call.info}, call.result}))
}

func tableOpen(call *callback) {
	columns := make([]int, openGetColumnCount.get(call.info))
	for i := range columns {
		columns[i] = int(openGetColumnIndex.get(call.info, uintptr(i)))
	}
	scan, threads := lent[Source](openGetSource.get(call.info)).Open(&call.Context, columns)
	attach(openSetScan, call.info, scan)
	openSetThreads.do(call.info, uintptr(threads))
}

func tableJoin(call *callback) {
	attach(joinSetReader, call.info, lent[Scan](joinGetScan.get(call.info)).NewReader())
}

func tableExec(call *callback) {
	lent[func(Chunk)](execGetReader.get(call.info))(Chunk(execGetChunk.get(call.info)))
}

func tableProgress(call *callback) {
	if scan := progressGetScan.get(call.info); scan != 0 {
		progressSetProgress.doWithDouble(call.info, lent[Scan](scan).Progress())
	}
}
