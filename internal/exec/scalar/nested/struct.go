package nested

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

var structs = []kernel.Definition{
	kernel.Define("struct_pack row", nil, kernel.Always(kernel.Overload{Kernel: pack, Total: true, SeesNulls: true})),
	kernel.Define("struct_insert", nil, bindInsertion),
	kernel.Define("struct_extract struct_extract_at array_extract", kernel.Args(kernel.Any, kernel.Any), bindField),
}

func bindField(s *kernel.Signature) kernel.Overload {
	t := s.Args[0]
	if !t.Record() || s.Literals[1] == nil {
		return kernel.Overload{}
	}
	position := int(s.Literals[1].Word) - 1
	if name, named := s.LiteralText(1); named {
		position = t.FieldIndex(name)
	}
	return kernel.OnlyIf(position >= 0 && position < len(t.Fields), kernel.Overload{Total: true, Kernel: func(c *kernel.Call) {
		out := c.Out
		for i, box := range c.Args[0].Words[:len(out)] {
			out[i] = column.ItemWords(box)[position]
			if column.HasNullFlags(box) {
				out[i] = c.Item(i, box, position)
			}
		}
	}})
}

func bindInsertion(s *kernel.Signature) kernel.Overload {
	return kernel.OnlyIf(len(s.Result.Fields) == len(s.Args[0].Fields)+len(s.Args)-1, kernel.Total(func(c *kernel.Call, i int) int64 {
		result, target := c.Heap.NewItems(len(s.Result.Fields), true)
		for field := range target.Words {
			target.Words[field], target.Nulls[field] = 0, true
		}
		if !c.IsNull(0, i) {
			copyItems(target, c.List(0, i))
		}
		target = target.Slice(len(s.Args[0].Fields), len(target.Words))
		for _, added := range c.Args[1:] {
			target = copyItems(target, added.Slice(i, i+1))
		}
		return result
	}).SeeingNulls())
}
