package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"text/template"

	"github.com/quiver-duckdb/quiver/internal/client/render"
)

//go:embed chart.svg.tmpl
var chartTemplate string

// The chart has a panel for each group, joins beside recursions, on the same logarithmic axis.
const (
	panelWidth = 500
	labelWidth = 240
	axisWidth  = 205
	firstRow   = 62
	rowHeight  = 19
)

type chart struct {
	Width, Height int
	Panels        []panel
	Ticks         []mark
}

type panel struct {
	Left, Top, AxisBottom int
	Title                 string
	Bars                  []bar
}

type mark struct {
	X     int
	Label string
}

// A bar reaches from the line of equal speed to its speed-up, which is written after it.
type bar struct {
	Name, Value        string
	Y, X, Width, TextX int
	Loss               bool
}

func writeChart(path string, outcomes []outcome) error {
	least, most := 1.0, 10.0
	for _, o := range outcomes {
		least, most = min(least, o.speedUp()), max(most, o.speedUp())
	}
	x := func(speedUp float64) int {
		return labelWidth + int(axisWidth*math.Log(speedUp/least)/math.Log(most/least))
	}
	c := chart{Width: 2 * panelWidth}
	for tick := 1.0; tick <= most; tick *= 10 {
		c.Ticks = append(c.Ticks, mark{x(tick), fmt.Sprintf("%.0fx", tick)})
	}
	var columnHeights [2]int
	for position, g := range groups {
		members := g.members(outcomes)
		if len(members) == 0 {
			continue
		}
		slices.SortFunc(members, func(a, b outcome) int { return cmp.Compare(b.speedUp(), a.speedUp()) })
		column := position % len(columnHeights)
		p := panel{
			Left: column * panelWidth, Top: columnHeights[column], AxisBottom: firstRow + len(members)*rowHeight,
			Title: string(g) + ": geometric mean " + render.Ratio(geometricMean(members)),
		}
		for index, o := range members {
			from, to := x(min(1, o.speedUp())), x(max(1, o.speedUp()))
			p.Bars = append(p.Bars, bar{o.name, render.Ratio(o.speedUp()), firstRow + index*rowHeight, from, to - from, to + 5, o.speedUp() < 1})
		}
		c.Panels = append(c.Panels, p)
		columnHeights[column] += p.AxisBottom
	}
	c.Height = slices.Max(columnHeights[:]) + 26
	var svg strings.Builder
	if err := template.Must(template.New("chart").Parse(chartTemplate)).Execute(&svg, c); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(svg.String()), 0o644)
}
