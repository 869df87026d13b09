package cabi

import (
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/cdata"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

// Exporter gathers vectors into Arrow batches. It serves one thread at a time.
type Exporter struct {
	handle uintptr
	chunk  Chunk
	schema *arrow.Schema
}

var (
	exporterAppend    = declare("arrow_exporter_append")
	exporterCreate    = declare("arrow_exporter_create")
	exporterDestroy   = declare("arrow_exporter_destroy")
	exporterGetSchema = declare("arrow_exporter_get_schema")
	exporterNext      = declare("arrow_exporter_next_array")
	vectorReference   = declare("vector_reference")
)

// NewExporter returns an exporter for columns of the given types, which lives until scope closes.
func (c *Context) NewExporter(scope *Scope, types []Type, batchRows int) *Exporter {
	names, count := make([]string, len(types)), uintptr(len(types))
	chunk := c.NewChunk(scope, types...)
	handle := exporterCreate.get(c.handle, uintptr(unsafe.Pointer(&types[0])), uintptr(unsafe.Pointer(&names[0])), count, uintptr(batchRows))
	return &Exporter{handle: scope.own(handle, exporterDestroy), chunk: chunk}
}

// Append adds a vector to each column.
func (e *Exporter) Append(columns []Vector) {
	for i, vector := range columns {
		vectorReference.do(uintptr(e.chunk.Vector(i)), uintptr(vector))
	}
	exporterAppend.do(e.handle, uintptr(unsafe.Pointer(&e.chunk)), flag(false), flag(false))
}

// Flush shows the batches of all rows that were appended to visit.
func (e *Exporter) Flush(visit func(arrow.RecordBatch)) {
	exporterAppend.do(e.handle, 0, flag(false), flag(true))
	e.drain(visit)
}

// drain releases each batch as soon as it is visited, so that the next takes the same memory.
func (e *Exporter) drain(visit func(arrow.RecordBatch)) {
	for {
		var exported cdata.CArrowArray
		exporterNext.do(e.handle, uintptr(unsafe.Pointer(&exported)))
		if released(&exported) {
			return
		}
		e.show(&exported, visit)
	}
}

// released reports whether an ArrowArray lacks its release callback, which is its ninth word.
func released(array *cdata.CArrowArray) bool { return (*[9]uintptr)(unsafe.Pointer(array))[8] == 0 }

func (e *Exporter) show(exported *cdata.CArrowArray, visit func(arrow.RecordBatch)) {
	defer cdata.ReleaseCArrowArray(exported) // unless the import took it over
	if e.schema == nil {
		var schema cdata.CArrowSchema
		exporterGetSchema.do(e.handle, uintptr(unsafe.Pointer(&schema)))
		imported, err := cdata.ImportCArrowSchema(&schema)
		fault.Check(err)
		e.schema = imported
	}
	batch, err := cdata.ImportCRecordBatchWithSchema(exported, e.schema)
	fault.Check(err)
	defer batch.Release()
	visit(batch)
}
