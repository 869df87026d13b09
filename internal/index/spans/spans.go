// Package spans expands ranges of rows, which is what a join does with the matches of a batch.
//
// Span i is from[i] up to to[i], and the output of each follows that of the last. A branch on the
// length of a span would mispredict, so the loops move several values at a time whatever it is: every
// output, and the values that Widen reads, must have Slack spare elements past their end.
package spans

// Slack is how far the functions may overrun.
const Slack = 16

// List writes the number of the span, counted from first, and the row of each member of the spans.
func List(numbers, rows, from, to []int32, first int32) {
	to = to[:len(from)]
	if vectorised {
		listAVX2(numbers, rows, from, to, first)
		return
	}
	at := 0
	for i, start := range from {
		for row := start; row < to[i]; row, at = row+1, at+1 {
			numbers[at], rows[at] = first+int32(i), row
		}
	}
}

// Repeat writes value i once for each member of span i.
func Repeat(words, values []int64, from, to []int32) {
	from, to = from[:len(values)], to[:len(values)]
	if vectorised {
		repeatAVX2(words, values, from, to)
		return
	}
	at := 0
	for i, value := range values {
		end := at + int(to[i]-from[i])
		for ; at < end; at += 4 {
			*(*[4]int64)(words[at:]) = [4]int64{value, value, value, value}
		}
		at = end
	}
}

// Widen writes the values in the spans.
func Widen(words []int64, values, from, to []int32) {
	to = to[:len(from)]
	if vectorised {
		widenAVX2(words, values, from, to)
		return
	}
	at := 0
	for i, start := range from {
		for row := start; row < to[i]; row, at = row+1, at+1 {
			words[at] = int64(values[row])
		}
	}
}
