package scalar

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

var structs = []definition{
	{"struct_pack row", nil, always(Overload{Kernel: pack, Total: true, SeesNulls: true})},
	{"struct_insert", nil, bindInsertion},
	{"struct_extract struct_extract_at array_extract", of(anyType, anyType), bindField},
}

func bindField(s *Signature) Overload {
	t := s.Args[0]
	if !t.Record() || s.Literals[1] == nil {
		return Overload{}
	}
	position := int(s.Literals[1].Word) - 1
	if name, named := s.literalText(1); named {
		position = slices.IndexFunc(t.Fields, func(field column.Field) bool { return strings.EqualFold(field.Name, name) })
	}
	return onlyIf(position >= 0 && position < len(t.Fields), Overload{Total: true, Kernel: func(c *Call) {
		out := c.Out
		for i, box := range c.Args[0].Words[:len(out)] {
			if out[i] = column.ItemWords(box)[position]; column.HasNullFlags(box) {
				out[i] = c.item(i, box, position)
			}
		}
	}})
}

func bindInsertion(s *Signature) Overload {
	return onlyIf(len(s.Result.Fields) == len(s.Args[0].Fields)+len(s.Args)-1, total(func(c *Call, i int) int64 {
		result, room := c.Heap.NewItems(len(s.Result.Fields), true)
		for field := range room.Words {
			room.Words[field], room.Nulls[field] = 0, true
		}
		if !c.isNull(0, i) {
			copyItems(room, c.list(0, i))
		}
		room = room.Slice(len(s.Args[0].Fields), len(room.Words))
		for _, added := range c.Args[1:] {
			room = copyItems(room, added.Slice(i, i+1))
		}
		return result
	}).seeingNulls())
}
