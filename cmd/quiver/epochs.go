package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxEpochLines is about how many lines the epochs of one recursion take.
const maxEpochLines = 32

// epochRange returns the first and the last epoch of a measurement named "7" or "7-12".
func (m measurement) epochRange() (first, last int) {
	from, to, _ := strings.Cut(m.name, "-")
	first, _ = strconv.Atoi(from)
	last, _ = strconv.Atoi(to)
	return first, max(first, last)
}

// byRecursion splits epochs where their numbers start anew.
func byRecursion(epochs []measurement) (recursions [][]measurement) {
	for index, m := range epochs {
		if first, _ := m.epochRange(); first == 0 || index == 0 {
			recursions = append(recursions, nil)
		}
		recursions[len(recursions)-1] = append(recursions[len(recursions)-1], m)
	}
	return recursions
}

// condense merges neighbouring epochs into lines of about equal length, whose rows are the mean
// size of their frontiers.
func condense(epochs []measurement) (lines []measurement) {
	_, end := epochs[len(epochs)-1].epochRange()
	length := end/maxEpochLines + 1
	for len(epochs) > 0 {
		first, last := epochs[0].epochRange()
		line := measurement{kind: epochs[0].kind, name: strconv.Itoa(first)}
		var details []string
		for full := false; !full; epochs = epochs[1:] {
			m := epochs[0]
			line.rows, line.millis, line.bytes = line.rows+m.rows, line.millis+m.millis, max(line.bytes, m.bytes)
			if !slices.Contains(details, m.detail) {
				details = append(details, m.detail)
			}
			_, last = m.epochRange()
			full = len(epochs) == 1 || last-first+1 >= length
		}
		if last > first {
			line.name = fmt.Sprintf("%d-%d", first, last)
		}
		line.rows, line.detail = line.rows/float64(last-first+1), strings.Join(details, ", ")
		lines = append(lines, line)
	}
	return lines
}
