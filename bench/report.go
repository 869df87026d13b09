package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	duckdb "github.com/duckdb/duckdb-go-bindings"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/quiver-duckdb/quiver/internal/client/render"
)

// A group is the cases whose speed-ups are averaged together.
type group string

const (
	everydayJoins      group = "Everyday joins"
	everydayRecursions group = "Everyday recursions"
	textbookJoins      group = "Textbook joins"
	textbookRecursions group = "Textbook recursions"
	unsuitedQueries    group = "Queries that quiver cannot help"
	pinnedQueries      group = "Queries on pins"
)

var groups = []group{everydayJoins, everydayRecursions, textbookJoins, textbookRecursions, unsuitedQueries, pinnedQueries}

func (c benchCase) group() group {
	switch {
	case c.kind == unsuited:
		return unsuitedQueries
	case c.kind == pinned:
		return pinnedQueries
	case c.kind == everyday && c.isRecursion():
		return everydayRecursions
	case c.kind == everyday:
		return everydayJoins
	case c.isRecursion():
		return textbookRecursions
	}
	return textbookJoins
}

// members returns the outcomes of the group that count.
func (g group) members(outcomes []outcome) []outcome {
	return slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return o.benchCase.group() != g || o.failure() != nil })
}

func geometricMean(outcomes []outcome) float64 {
	logs := 0.0
	for _, o := range outcomes {
		logs += math.Log(o.speedUp())
	}
	return math.Exp(logs / float64(len(outcomes)))
}

// bySetting splits outcomes into tables, which all list the same cases in the same order.
func bySetting(outcomes []outcome) (tables [][]outcome) {
	for _, o := range outcomes {
		index := slices.IndexFunc(tables, func(table []outcome) bool { return table[0].setting == o.setting })
		if index < 0 {
			index, tables = len(tables), append(tables, nil)
		}
		tables[index] = append(tables[index], o)
	}
	return tables
}

func (s setting) String() string {
	return fmt.Sprintf("Interface `%s`, scale %g, %s", s.client, s.scale, english.Plural(s.threads, "thread", ""))
}

func (m measurement) time() string {
	if m.err != nil {
		return "-"
	}
	return render.Duration(m.elapsed)
}

func (m measurement) memory() string {
	if m.err != nil {
		return "-"
	}
	return humanize.Bytes(m.peakBytes)
}

func (o outcome) verdict() string {
	if err := o.failure(); err != nil {
		return err.Error()
	}
	return render.Ratio(o.speedUp())
}

// summary is the line that is logged when a case ends.
func (o outcome) summary() string {
	return fmt.Sprintf("%-34s DuckDB %8s %7s   quiver %8s %7s   %s",
		o.name, o.native.time(), o.native.memory(), o.own.time(), o.own.memory(), o.verdict())
}

func report(tables [][]outcome, mode, algorithm string) string {
	text := fmt.Sprintf("%s; DuckDB %s, %s; mode `%s`, algorithm `%s`.\n",
		machine(), duckdb.LibraryVersion(), runtime.Version(), mode, algorithm)
	for index, outcomes := range tables {
		var baseline []outcome
		if index > 0 {
			baseline = tables[0]
		}
		text += fmt.Sprintf("\n%s:\n\n%s\n\n", outcomes[0].setting, markdownTable(outcomes, baseline))
		for _, g := range groups {
			if members := g.members(outcomes); len(members) > 0 {
				text += fmt.Sprintf("- %s: %s, geometric mean %s\n", g, english.Plural(len(members), "case", ""), render.Ratio(geometricMean(members)))
			}
		}
		text += worstLoss(outcomes)
	}
	return text
}

// allowance is the time that the default mode may take, where DuckDB takes the given time.
func allowance(native time.Duration) time.Duration { return native*4/3 + 5*time.Millisecond }

// worstLoss returns the line about the case that uses most of its allowance.
func worstLoss(outcomes []outcome) string {
	counted := slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return o.failure() != nil })
	if len(counted) == 0 {
		return ""
	}
	used := func(o outcome) float64 { return o.own.elapsed.Seconds() / allowance(o.native.elapsed).Seconds() }
	worst := slices.MaxFunc(counted, func(a, b outcome) int { return cmp.Compare(used(a), used(b)) })
	over := len(slices.DeleteFunc(counted, func(o outcome) bool { return used(o) <= 1 }))
	return fmt.Sprintf("- Worst case: %s, %s for DuckDB's %s; %s over 4/3 of DuckDB's time plus 5 ms\n",
		worst.name, worst.own.time(), worst.native.time(), english.Plural(over, "case", ""))
}

// markdownTable lists the outcomes by group, and says how quiver's side grew from the baseline.
func markdownTable(outcomes, baseline []outcome) string {
	writer := render.NewTable(2, 3, 4, 5, 6, 7, 8, 9)
	header := table.Row{"Case", "Rows", "DuckDB", "quiver", "Speed-up", "DuckDB's peak", "quiver's peak"}
	if baseline != nil {
		header = append(header, "Time over first table's", "Peak over first table's")
	}
	writer.AppendHeader(header)
	for _, g := range groups {
		for index, o := range outcomes {
			if o.benchCase.group() != g {
				continue
			}
			row := table.Row{o.name, humanize.Comma(o.own.rows), o.native.time(), o.own.time(), o.verdict(), o.native.memory(), o.own.memory()}
			if baseline != nil && baseline[index].own.err == nil && o.own.err == nil {
				first := baseline[index].own
				row = append(row, render.Ratio(o.own.elapsed.Seconds()/first.elapsed.Seconds()),
					render.Ratio(float64(o.own.peakBytes)/float64(first.peakBytes)))
			}
			writer.AppendRow(row)
		}
	}
	return writer.RenderMarkdown()
}

var processorName = regexp.MustCompile(`model name\s*: (.*)`)

func machine() string {
	description := fmt.Sprintf("%s, %s/%s", english.Plural(runtime.NumCPU(), "core", ""), runtime.GOOS, runtime.GOARCH)
	info, _ := os.ReadFile("/proc/cpuinfo") // Only Linux has it.
	if name := processorName.FindSubmatch(info); name != nil {
		return string(name[1]) + ", " + description
	}
	return description
}

const (
	beginMarker = "<!-- bench:begin -->"
	endMarker   = "<!-- bench:end -->"
)

// aroundMarkers returns a page up to the end of its first marker, and from the start of its second.
func aroundMarkers(path string) (before, after string, err error) {
	page, err := os.ReadFile(path)
	if err != nil {
		return "", "", err
	}
	before, rest, _ := strings.Cut(string(page), beginMarker)
	_, after, found := strings.Cut(rest, endMarker)
	if !found {
		return "", "", fmt.Errorf("%s needs %s and then %s", path, beginMarker, endMarker)
	}
	return before + beginMarker, endMarker + after, nil
}
