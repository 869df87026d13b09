package extension

import (
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// explain replaces the query by the lines of its explanation.
func explain(j *job, native *ast.Node, outcome binder.Outcome) binder.Outcome {
	j.Ask(binder.Question{Kind: binder.RowTypeInPlace, Query: native}) // fails if the query is invalid
	lines := draw(outcome.Notes)
	if len(lines) == 0 {
		lines = []string{"DuckDB runs the whole query"}
	}
	for _, warning := range outcome.Warnings {
		lines = append(lines, "Warning: "+warning)
	}
	rows := make([][]*ast.Node, len(lines))
	for i, line := range lines {
		rows[i] = []*ast.Node{ast.String(line)}
	}
	outcome.Query = ast.Select(ast.Derived(ast.Values(rows...)).As("explanation").WithColumnAliases("plan"), ast.Star())
	return outcome
}

// draw returns the lines of a tree for each note.
func draw(notes []operator.Note) []string {
	var lines []string
	for _, note := range notes {
		lines = append(lines, note.Text)
		for i, below := range note.Below {
			branch, trunk := "├─ ", "│  "
			if i == len(note.Below)-1 {
				branch, trunk = "└─ ", "   "
			}
			for _, line := range draw([]operator.Note{below}) {
				lines = append(lines, branch+line)
				branch = trunk
			}
		}
	}
	return lines
}
