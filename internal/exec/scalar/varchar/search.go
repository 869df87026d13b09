package varchar

import (
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/release"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

var searches = []kernel.Definition{
	kernel.Define("contains", kernel.Args(column.Varchar, column.Varchar), kernel.Always(textTest(strings.Contains))),
	kernel.Define("prefix starts_with ^@", kernel.Args(column.Varchar, column.Varchar), kernel.Always(textTest(strings.HasPrefix))),
	kernel.Define("suffix ends_with", kernel.Args(column.Varchar, column.Varchar), kernel.Always(textTest(strings.HasSuffix))),
	kernel.Define("instr strpos position", kernel.Args(column.Varchar, column.Varchar), kernel.Always(kernel.Total(func(c *kernel.Call, i int) int64 {
		if before, _, found := strings.Cut(c.Text(0, i), c.Text(1, i)); found {
			return Characters(before) + 1
		}
		return 0
	}))),
	kernel.Define("replace", kernel.Args(column.Varchar, column.Varchar, column.Varchar), kernel.Always(kernel.Total(replace))),
	kernel.Define("string_split str_split string_to_array split", kernel.Args(column.Varchar, column.Varchar), kernel.Always(kernel.Total(splitText).SeeingNulls())),
}

//go:noinline
func textTest(test func(text, part string) bool) kernel.Overload {
	return kernel.Total(func(c *kernel.Call, i int) int64 { return column.BoolWord(test(c.Text(0, i), c.Text(1, i))) })
}

func replace(c *kernel.Call, i int) int64 {
	text, old, replacement := c.Text(0, i), c.Text(1, i), c.Text(2, i)
	count := strings.Count(text, old)
	if old == "" || count == 0 {
		return c.Word(0, i)
	}
	result, content := c.Heap.NewBytes(len(text) + count*(len(replacement)-len(old)))
	for range count {
		c.Run.Check()
		var before string
		before, text, _ = strings.Cut(text, old)
		content = content[copy(content, before):]
		content = content[copy(content, replacement):]
	}
	copy(content, text)
	return result
}

func splitText(c *kernel.Call, i int) int64 {
	if c.IsNull(0, i) {
		return c.Null(i)
	}
	text := c.Text(0, i)
	if c.IsNull(1, i) || text == "" && release.First() {
		result, items := c.Heap.NewItems(1, false)
		items.Words[0] = c.Word(0, i)
		return result
	}
	separator := c.Text(1, i)
	count := strings.Count(text, separator) + 1
	if separator == "" {
		count = int(Characters(text))
	}
	result, items := c.Heap.NewItems(count, false)
	for piece := range items.Words {
		c.Run.Check()
		before, after, _ := strings.Cut(text, separator)
		if separator == "" {
			before, after = text[:offsetOf(text, 1)], text[offsetOf(text, 1):]
		}
		items.Words[piece], text = c.Heap.PutText(before), after
	}
	return result
}
