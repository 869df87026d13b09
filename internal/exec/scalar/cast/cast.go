// Package cast is CAST and TRY_CAST.
package cast

import (
	"fmt"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/temporal"
)

// Functions are the overloads of this package.
var Functions = []kernel.Definition{
	kernel.Define("CAST", kernel.Args(kernel.Any), bindCast(false)),
	kernel.Define("TRY_CAST", kernel.Args(kernel.Any), bindCast(true)),
}

// conversion is a cast of values that are not NULL.
type conversion struct {
	// convert reports whether the value has a counterpart. It is nil if the cast is not supported.
	convert func(c *kernel.Call, word int64) (int64, bool)
	// total says that every value has a counterpart, and unchanged that its word is the same too.
	total, unchanged bool
}

var relabeling = conversion{func(_ *kernel.Call, word int64) (int64, bool) { return word, true }, true, true}

//go:noinline
func bindCast(lenient bool) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		from, to := s.Args[0], s.Result
		if value, ok := temporal.ParseLiteral(s); ok {
			return kernel.Total(func(c *kernel.Call, _ int) int64 { return c.Heap.Put(to, value) })
		}
		if text, _ := s.LiteralText(0); text == "[]" && to.ID == column.List {
			return kernel.Total(func(c *kernel.Call, _ int) int64 { return c.Heap.Put(to, column.Value{}) })
		}
		cast := conversionOf(from, to, lenient)
		switch {
		case cast.convert == nil:
			return kernel.Overload{}
		case cast.unchanged:
			return kernel.Identity()
		}
		general := func(c *kernel.Call) {
			for i, word := range c.Args[0].Words[:len(c.Out)] {
				c.Run.Check()
				converted, ok := cast.convert(c, word)
				if !ok {
					if !lenient {
						failCast(c, from, to, word)
					}
					converted = c.Null(i)
				}
				c.Out[i] = converted
			}
		}
		o := kernel.Overload{Kernel: wordCast(from, to, general), Total: cast.total || lenient}
		if o.Kernel == nil {
			o.Kernel, o.Cost = general, 8
			if from.ID == column.Varchar || to.ID == column.Varchar {
				o.Cost = 40
			}
		}
		return o
	}
}

func failCast(c *kernel.Call, from, to *column.Type, word int64) {
	value := "a value"
	if printable(from) {
		value = fmt.Sprintf("'%.200s'", kernel.View(appendValue(c, c.Scratch(0), from, word)))
	}
	fault.Raise(fault.Conversion, "Could not convert %s of type %s to %s", value, from, to)
}

func conversionOf(from, to *column.Type, lenient bool) conversion {
	switch {
	case from.ID == column.Null || from.Equal(to):
		return relabeling
	case from.Alias != "" || to.Alias != "":
		return conversion{}
	case from.Nested() && to.Nested():
		return nestedConversion(from, to, lenient)
	case from.ID == column.Varchar && to.ID == column.Varchar:
		return relabeling
	case to.ID == column.Varchar && printable(from):
		return conversion{total: true, convert: func(c *kernel.Call, word int64) (int64, bool) {
			return c.Heap.PutBytes(appendValue(c, c.Scratch(0), from, word)), true
		}}
	case from.ID == column.Varchar:
		return textConversion(to)
	case kernel.IsExact(from) || from.ID == column.Boolean:
		return exactConversion(from, to)
	case from.Floating():
		return floatConversion(from, to)
	}
	return temporalConversion(from, to)
}

// nestedConversion casts item by item. In a TRY_CAST, an item that fails becomes NULL.
func nestedConversion(from, to *column.Type, lenient bool) conversion {
	sequences := kernel.IsSequence(from) && kernel.IsSequence(to)
	if !sequences && !from.SameFields(to) {
		return conversion{}
	}
	whole, parts := relabeling, make([]conversion, len(to.Fields))
	for i := range parts {
		parts[i] = conversionOf(from.Item(i), to.Item(i), lenient)
		if parts[i].convert == nil {
			return conversion{}
		}
		whole.total, whole.unchanged = whole.total && parts[i].total, whole.unchanged && parts[i].unchanged
	}
	if to.ID == column.Array && from.Length != to.Length {
		whole.total, whole.unchanged = false, false
	}
	if whole.unchanged {
		return whole
	}
	itemsUnchanged := !slices.ContainsFunc(parts, func(part conversion) bool { return !part.unchanged })
	whole.convert = func(c *kernel.Call, word int64) (int64, bool) {
		source := column.Items(word)
		if to.ID == column.Array && len(source.Words) != to.Length {
			return 0, false
		}
		if itemsUnchanged {
			return word, true
		}
		result, items := c.Heap.NewItems(len(source.Words), lenient || len(source.Nulls) > 0)
		for i, item := range source.Words {
			present := !source.IsNull(i)
			if present {
				c.Run.Check()
				item, present = parts[min(i, len(parts)-1)].convert(c, item)
				if !present && !lenient {
					return 0, false
				}
			}
			items.Words[i] = item * column.BoolWord(present)
			if len(items.Nulls) > 0 {
				items.Nulls[i] = !present
			}
		}
		return result, true
	}
	return whole
}

func temporalConversion(from, to *column.Type) conversion {
	switch {
	case from.ID == column.Date && to.ID == column.Timestamp:
		return conversion{convert: func(_ *kernel.Call, date int64) (int64, bool) { return temporal.TimestampFrom(date, 0) }}
	case from.ID == column.Timestamp && to.ID == column.Date:
		return conversion{total: true, convert: func(_ *kernel.Call, timestamp int64) (int64, bool) { return temporal.DateOf(timestamp), true }}
	case from.ID == column.Timestamp && to.ID == column.Time:
		return conversion{convert: func(_ *kernel.Call, timestamp int64) (int64, bool) {
			return temporal.ClockOf(timestamp), temporal.FiniteTimestamp(timestamp)
		}}
	}
	return conversion{}
}
