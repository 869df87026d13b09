package expr

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

// String describes e for messages, with columns as #0, #1 and so on. It is not SQL.
func (e *Expr) String() string { return e.Format(func(i int) string { return "#" + strconv.Itoa(i) }) }

// Format is String with the given names of columns.
func (e *Expr) Format(name func(column int) string) string {
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = arg.Format(name)
	}
	_, compares := Mirror(e.Name)
	switch {
	case e.Kind == Column:
		return name(e.Index)
	case e.Kind == Constant:
		return formatConstant(e.Type, e.Value)
	case e.Kind == Lambda:
		return "lambda: " + e.Body.String()
	case e.Name == Cast:
		return fmt.Sprintf("%s::%s", args[0], e.Type)
	case e.Name == IsNull || e.Name == IsNotNull:
		return args[0] + " " + e.Name
	case len(args) > 1 && (compares || e.Name == And || e.Name == Or || !strings.ContainsFunc(e.Name, unicode.IsLetter)):
		return "(" + strings.Join(args, " "+e.Name+" ") + ")"
	}
	return e.Name + "(" + strings.Join(args, ", ") + ")"
}

func formatConstant(t *column.Type, value column.Value) string {
	_, _, integer := t.IntegerRange()
	switch {
	case value.Null:
		return "NULL"
	case integer:
		return strconv.FormatInt(value.Word, 10)
	case t.ID == column.Boolean:
		return strconv.FormatBool(value.Word != 0)
	case t.Floating():
		return strconv.FormatFloat(column.FloatOf(value.Word), 'g', -1, 64)
	case t.ID == column.Varchar:
		return "'" + value.Bytes + "'"
	case t.ID == column.Interval:
		parts := []byte(value.Bytes)
		months, days := int32(binary.NativeEndian.Uint32(parts)), int32(binary.NativeEndian.Uint32(parts[4:]))
		return fmt.Sprintf("%d months %d days %d microseconds", months, days, int64(binary.NativeEndian.Uint64(parts[8:])))
	case t.ID == column.Decimal && !t.Boxed():
		return fmt.Sprintf("%de-%d", value.Word, t.Scale)
	}
	return "<" + t.String() + ">"
}
