package main

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/spf13/cobra"

	"github.com/quiver-duckdb/quiver/internal/client/render"
)

// A measurement is a row of quiver_profile.
type measurement struct {
	kind, name, detail  string
	rows, millis, bytes float64
}

func newProfileCommand() *cobra.Command {
	return newQueryCommand("profile", "Run a query and show where its rows, time and memory went", profile)
}

func profile(ctx context.Context, s *session, q query) error {
	result, err := s.Query(ctx, "SELECT kind, name, detail, rows, time_ms, bytes "+q.call("quiver_profile"))
	if err != nil {
		return err
	}
	var kinds []string
	byKind := map[string][]measurement{}
	for _, row := range result.Rows {
		number := func(index int) float64 {
			value, _ := strconv.ParseFloat(row[index].Text, 64) // NULL counts as 0.
			return value
		}
		m := measurement{row[0].Text, row[1].Text, row[2].Text, number(3), number(4), number(5)}
		if m.kind == "counter" && m.rows == 0 {
			continue
		}
		if byKind[m.kind] == nil {
			kinds = append(kinds, m.kind)
		}
		byKind[m.kind] = append(byKind[m.kind], m)
	}
	var sections []string
	for _, kind := range kinds {
		if kind != "epoch" {
			sections = append(sections, section(byKind[kind], "rows"))
			continue
		}
		for _, epochs := range byRecursion(byKind[kind]) {
			sections = append(sections, section(condense(epochs), "frontier"))
		}
	}
	_, err = fmt.Fprintln(s.out, strings.Join(sections, "\n"))
	return err
}

const detailWidth = 60

// section draws measurements of one kind, with bars for their rows. Columns of zeros are left out.
func section(measurements []measurement, rowsHeading string) string {
	var most measurement
	for _, m := range measurements {
		most.rows, most.millis, most.bytes = max(most.rows, m.rows), max(most.millis, m.millis), max(most.bytes, m.bytes)
	}
	writer := render.NewTable(2, 4, 5)
	writer.SuppressEmptyColumns()
	writer.AppendHeader(table.Row{measurements[0].kind, rowsHeading, "", "time", "memory", "detail"})
	for _, m := range measurements {
		row := table.Row{text.WrapSoft(m.name, detailWidth), "", "", "", "", text.WrapSoft(m.detail, detailWidth)}
		if most.rows > 0 {
			row[1] = humanize.Commaf(math.Round(m.rows))
		}
		if len(measurements) > 1 && m.kind != "counter" {
			row[2] = render.Bar(m.rows, most.rows)
		}
		if m.millis > 0 {
			row[3] = render.Duration(time.Duration(m.millis * float64(time.Millisecond)))
		}
		if m.bytes > 0 {
			row[4] = humanize.IBytes(uint64(m.bytes))
		}
		writer.AppendRow(row)
	}
	return writer.Render()
}
