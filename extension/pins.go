package extension

import (
	"slices"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/extension/internal/pins"
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

func (db *database) definePinFunctions(loader *cabi.Loader) {
	endEarlier := func(s pins.Statement) { db.sweepBefore(statement{s.Connection, s.Number}) }
	pins.Database{Pins: db.pins, Budget: &db.budget, ConfigureBudget: db.configureBudget, EndEarlier: endEarlier}.Define(loader)
}

// HasPins implements binder.Host.
func (j *job) HasPins() bool { return !j.snapshot.Empty() }

// Pin implements binder.Host.
func (j *job) Pin(name string) (*pin.Pin, *binder.RowType) {
	e := j.snapshot.Find(name)
	if e == nil {
		return nil, nil
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	rowType := &binder.RowType{}
	for col, t := range e.Types {
		j.origins = append(j.origins, t)
		rowType.Columns = append(rowType.Columns, binder.Column{Name: e.ColumnNames[col], Type: e.Table.Types[col], Origin: len(j.origins)})
	}
	return e.Pin, rowType
}

// keepsPins reports whether the pins behind a cached plan still have their names. The job then holds them.
func (j *job) keepsPins() bool {
	return !slices.ContainsFunc(j.pins, func(e *pins.Entry) bool { return j.snapshot.Find(e.Name) != e })
}

// readsPinnedStrings reports whether the run's dictionary will extend that of a pin. It must stay empty until then.
func (op *operation) readsPinnedStrings() bool {
	return slices.ContainsFunc(op.Inputs, func(input binder.Input) bool { return input.Pin.ReadsDictionary() })
}

// openPins sets the tables of the inputs that are pins, and returns the pin behind each input, or nil.
func (e *execution) openPins(inputs []binder.Input, tables []*column.Table) []*pin.Input {
	opened := make([]*pin.Input, len(inputs))
	for i, input := range inputs {
		opened[i] = input.Pin
	}
	opened = pin.ShareDictionary(e.run, e.dictionary, opened)
	for i, in := range opened {
		if in != nil {
			tables[i] = in.View(e.run)
			e.run.Profile.Add(work.Measurement{Kind: "input", Name: inputs[i].Name, Rows: int64(in.Rows()), Detail: "read in place from the pin " + in.Name})
		}
	}
	return opened
}
