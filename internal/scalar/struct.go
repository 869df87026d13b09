package scalar

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/column"
)

var structs = []definition{
	{"struct_pack row", nil, always(Overload{Kernel: pack, Total: true, SeesNulls: true})},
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
