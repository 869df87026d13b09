package textdb

import (
	"strconv"
	"unsafe"

	duckdb "github.com/duckdb/duckdb-go-bindings"
)

// A plainType is so common and simple that it is written without asking DuckDB.
type plainType struct {
	name string
	text func(data unsafe.Pointer, row int) string
}

var plainTypes = map[duckdb.Type]plainType{
	duckdb.TypeBoolean: {"BOOLEAN", func(data unsafe.Pointer, row int) string {
		return strconv.FormatBool(*element[bool](data, row))
	}},
	duckdb.TypeInteger: {"INTEGER", integerText[int32]},
	duckdb.TypeBigInt:  {"BIGINT", integerText[int64]},
	duckdb.TypeVarchar: {"VARCHAR", func(data unsafe.Pointer, row int) string {
		return duckdb.StringTData(element[duckdb.StringT](data, row))
	}},
}

func element[T bool | int32 | int64 | duckdb.StringT](data unsafe.Pointer, row int) *T {
	return &unsafe.Slice((*T)(data), row+1)[row]
}

func integerText[T int32 | int64](data unsafe.Pointer, row int) string {
	return strconv.FormatInt(int64(*element[T](data, row)), 10)
}

func allPlain(types []duckdb.LogicalType) bool {
	for _, logical := range types {
		if _, ok := plainTypes[duckdb.GetTypeId(logical)]; !ok {
			return false
		}
	}
	return true
}

func readPlain(chunks []duckdb.DataChunk, types []duckdb.LogicalType) []Row {
	var rows []Row
	width := len(types)
	for _, chunk := range chunks {
		count := int(duckdb.DataChunkGetSize(chunk))
		cells := make([]Cell, count*width)
		for colIdx, logical := range types {
			vector := duckdb.DataChunkGetVector(chunk, duckdb.IdxT(colIdx))
			data, validity := duckdb.VectorGetData(vector), duckdb.VectorGetValidity(vector)
			text := plainTypes[duckdb.GetTypeId(logical)].text
			for rowIdx := range count {
				if validity == nil || duckdb.ValidityMaskValueIsValid(validity, duckdb.IdxT(rowIdx)) {
					cells[rowIdx*width+colIdx].Text = text(data, rowIdx)
				} else {
					cells[rowIdx*width+colIdx].Null = true
				}
			}
		}
		for rowIdx := range count {
			rows = append(rows, cells[rowIdx*width:][:width:width])
		}
	}
	return rows
}
