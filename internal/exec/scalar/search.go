package scalar

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

var searches = []definition{
	{"contains", twoTexts, always(textTest(strings.Contains))},
	{"prefix starts_with ^@", twoTexts, always(textTest(strings.HasPrefix))},
	{"suffix ends_with", twoTexts, always(textTest(strings.HasSuffix))},
	{"instr strpos position", twoTexts, always(total(func(c *Call, i int) int64 {
		if before, _, found := strings.Cut(c.text(0, i), c.text(1, i)); found {
			return characters(before) + 1
		}
		return 0
	}))},
	{"levenshtein editdist3", twoTexts, always(total(editDistance))},
	{"replace", threeTexts, always(total(replace))},
	{"string_split str_split string_to_array split", twoTexts, always(total(splitText).seeingNulls())},
	{"~~", twoTexts, always(textTest(like))},
	{"!~~", twoTexts, always(textTest(func(text, pattern string) bool { return !like(text, pattern) }))},
	{"~~*", twoTexts, always(likeInAnyCase(0))},
	{"!~~*", twoTexts, always(likeInAnyCase(1))},
}

//go:noinline
func textTest(test func(text, part string) bool) Overload {
	return total(func(c *Call, i int) int64 { return column.BoolWord(test(c.text(0, i), c.text(1, i))) })
}

func replace(c *Call, i int) int64 {
	text, old, replacement := c.text(0, i), c.text(1, i), c.text(2, i)
	count := strings.Count(text, old)
	if old == "" || count == 0 {
		return c.word(0, i)
	}
	result, room := c.Heap.NewBytes(len(text) + count*(len(replacement)-len(old)))
	for range count {
		var before string
		before, text, _ = strings.Cut(text, old)
		room = room[copy(room, before):]
		room = room[copy(room, replacement):]
	}
	copy(room, text)
	return result
}

func editDistance(c *Call, i int) int64 {
	a, b := c.text(0, i), c.text(1, i)
	_, scratch := c.Heap.NewItems(int(characters(b))+1, false)
	costs := scratch.Words
	for y := range costs {
		costs[y] = int64(y)
	}
	for _, ofA := range a {
		diagonal, y := costs[0], 0
		costs[0]++
		for _, ofB := range b {
			y++
			diagonal, costs[y] = costs[y], min(costs[y-1]+1, costs[y]+1, diagonal+column.BoolWord(ofA != ofB))
		}
	}
	return costs[len(costs)-1]
}

func splitText(c *Call, i int) int64 {
	if c.isNull(0, i) {
		return c.null(i)
	}
	text := c.text(0, i)
	if c.isNull(1, i) || text == "" && firstRelease.Load() {
		result, items := c.Heap.NewItems(1, false)
		items.Words[0] = c.word(0, i)
		return result
	}
	separator := c.text(1, i)
	count := strings.Count(text, separator) + 1
	if separator == "" {
		count = int(characters(text))
	}
	result, items := c.Heap.NewItems(count, false)
	for piece := range items.Words {
		before, after, _ := strings.Cut(text, separator)
		if separator == "" {
			before, after = text[:offsetOf(text, 1)], text[offsetOf(text, 1):]
		}
		items.Words[piece], text = c.Heap.PutText(before), after
	}
	return result
}

// like matches each run of the pattern between two % at its first place, which never loses a match.
func like(text, pattern string) bool {
	run, pattern, open := strings.Cut(pattern, "%")
	text, matched := cutRun(text, run)
	for matched && open {
		if run, pattern, open = strings.Cut(pattern, "%"); open {
			text, matched = cutThroughRun(text, run)
			continue
		}
		if !strings.Contains(run, "_") {
			return strings.HasSuffix(text, run)
		}
		text, matched = cutRun(text[offsetOf(text, characters(text)-characters(run)):], run)
	}
	return matched && text == ""
}

// cutRun removes from the start of text what matches a pattern that has no %.
func cutRun(text, run string) (string, bool) {
	for i := range len(run) {
		size := 1
		switch {
		case text == "" || run[i] != '_' && run[i] != text[0]:
			return "", false
		case run[i] == '_':
			_, size = utf8.DecodeRuneInString(text)
		}
		text = text[size:]
	}
	return text, true
}

// cutThroughRun removes the first match of a run, and all before it.
func cutThroughRun(text, run string) (string, bool) {
	if !strings.Contains(run, "_") {
		_, after, found := strings.Cut(text, run)
		return after, found
	}
	for offset := range text {
		if after, found := cutRun(text[offset:], run); found {
			return after, true
		}
	}
	return "", false
}

//go:noinline
func likeInAnyCase(negated int64) Overload {
	return total(func(c *Call, i int) int64 {
		text := c.put(appendMapped(c.scratch(), c.text(0, i), 'A', 'Z', unicode.ToLower))
		pattern := c.put(appendMapped(c.scratch(), c.text(1, i), 'A', 'Z', unicode.ToLower))
		return column.BoolWord(like(column.Text(text), column.Text(pattern))) ^ negated
	})
}
