package manual_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/client/textdb"
	"github.com/quiver-duckdb/quiver/test/internal/checkout"
)

var callEnd = regexp.MustCompile(`( \$\$(?:, params := \{[^}]*\})?|wcoj_match\('[^']*')\)`)

// results runs a script with each of its calls in the given mode.
func results(t *testing.T, script, mode string) (tables []*textdb.Table) {
	require.Regexp(t, callEnd, script)
	script = callEnd.ReplaceAllString(script, "$1, mode := '"+mode+"')")
	require.NoError(t, connect(t).Run(t.Context(), script, func(result *textdb.Result) error {
		table, err := result.Table()
		if result.IsQuery() {
			tables = append(tables, table)
		}
		return err
	}))
	return tables
}

// planted is what an example must find in its last result, where its data decides that.
var planted = map[string]string{
	"fraud_rings.sql":     "[42000, 42001, 42002, 42003, 42004, 42005]\t9600.00\t8850.00\t1 day 11:00:00",
	"matched_records.sql": "150000\t50000",
}

func TestExamples(t *testing.T) {
	for _, path := range checkout.Files(t, filepath.Join(checkout.Root(t), "examples"), ".sql") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			script := read(t, path)
			native := results(t, script, "native")
			for _, mode := range []string{"auto", "force"} {
				own := results(t, script, mode)
				require.Len(t, own, len(native))
				for index, want := range native {
					require.NotEmpty(t, want.Rows)
					require.Equal(t, want.Columns, own[index].Columns)
					require.Empty(t, want.RowDifference(own[index]), mode)
				}
			}
			if row, ok := planted[filepath.Base(path)]; ok {
				require.Equal(t, row, native[len(native)-1].Rows[0].String())
			}
		})
	}
}
