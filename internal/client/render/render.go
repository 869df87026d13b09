// Package render prints results as a table, as CSV or as JSON.
package render

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/quiver-duckdb/quiver/internal/client/textdb"
)

// NewTable returns an empty table in the command's style, with these columns (from 1) aligned right.
func NewTable(alignedRight ...int) table.Writer {
	writer := table.NewWriter()
	writer.SetStyle(table.StyleLight)
	writer.Style().Format.Header = text.FormatDefault
	configs := make([]table.ColumnConfig, len(alignedRight))
	for index, number := range alignedRight {
		configs[index] = table.ColumnConfig{Number: number, Align: text.AlignRight, AlignHeader: text.AlignRight}
	}
	writer.SetColumnConfigs(configs)
	return writer
}

// Table prints at most maxRows rows in a box, under their names and types.
func Table(out io.Writer, result *textdb.Result, maxRows int) error {
	columns, err := result.Columns()
	if err != nil {
		return err
	}
	var header table.Row
	var numbers []int
	for index, column := range columns {
		header = append(header, printable(column.Name+"\n"+text.Snip(column.Type, longestType, "…")))
		if column.Kind == textdb.Exact || column.Kind == textdb.Float || column.Kind == textdb.Double {
			numbers = append(numbers, index+1)
		}
	}
	writer := NewTable(numbers...)
	writer.AppendHeader(header)
	total, err := result.Read(textdb.Text, maxRows, func(row textdb.Row) error {
		cells := make(table.Row, len(row))
		for index, cell := range row {
			cells[index] = printable(cell.String())
		}
		writer.AppendRow(cells)
		return nil
	})
	if err != nil {
		return err
	}
	box := writer.Render()
	if total > maxRows {
		box += fmt.Sprintf("\n%s of %s rows; --max-rows 0 shows all", humanize.Comma(int64(maxRows)), humanize.Comma(int64(total)))
	}
	_, err = fmt.Fprintln(out, box)
	return err
}

const longestType = 40

// printable escapes the control characters, other than a line break, that a terminal would obey.
func printable(value string) string {
	var escaped strings.Builder
	for _, r := range value {
		if unicode.IsControl(r) && r != '\n' {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// CSV prints a header and all rows. As in DuckDB, NULL is nothing and an empty string is "", which
// encoding/csv cannot tell apart.
func CSV(out io.Writer, result *textdb.Result) error {
	columns, err := result.Columns()
	if err != nil {
		return err
	}
	buffer := bufio.NewWriter(out)
	var line []byte
	writeRow := func(row textdb.Row) error {
		line = line[:0]
		for index, cell := range row {
			if index > 0 {
				line = append(line, ',')
			}
			if !cell.Null && (cell.Text == "" || strings.ContainsAny(cell.Text, ",\"\r\n")) {
				cell.Text = `"` + strings.ReplaceAll(cell.Text, `"`, `""`) + `"`
			}
			line = append(line, cell.Text...)
		}
		line = append(line, '\n')
		_, err := buffer.Write(line)
		return err
	}
	header := make(textdb.Row, len(columns))
	for index, column := range columns {
		header[index].Text = column.Name
	}
	if err := writeRow(header); err != nil {
		return err
	}
	if _, err := result.Read(textdb.Text, textdb.AllRows, writeRow); err != nil {
		return err
	}
	return buffer.Flush()
}

// JSON prints an array with one object for each row, on a line of its own.
func JSON(out io.Writer, result *textdb.Result) error {
	columns, err := result.Columns()
	if err != nil {
		return err
	}
	keys := make([]string, len(columns))
	for index, column := range columns {
		keys[index] = quoteJSON(column.Name) + ":"
	}
	buffer := bufio.NewWriter(out)
	members := make([]string, len(columns))
	before := "["
	total, err := result.Read(textdb.JSON, textdb.AllRows, func(row textdb.Row) error {
		for index, cell := range row {
			switch {
			case cell.Null:
				members[index] = keys[index] + "null"
			case json.Valid([]byte(cell.Text)):
				members[index] = keys[index] + cell.Text
			default: // to_json writes NaN and Infinity, which JSON lacks.
				members[index] = keys[index] + quoteJSON(cell.Text)
			}
		}
		_, err := buffer.WriteString(before + "{" + strings.Join(members, ",") + "}")
		before = ",\n"
		return err
	})
	if err != nil {
		return err
	}
	end := "]\n"
	if total == 0 {
		end = "[]\n"
	}
	if _, err := buffer.WriteString(end); err != nil {
		return err
	}
	return buffer.Flush()
}

func quoteJSON(value string) string {
	quoted, _ := json.Marshal(value) // A string always marshals.
	return string(quoted)
}
