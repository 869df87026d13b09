package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quiver-duckdb/quiver/internal/sql/catalog"
)

func TestSplitNames(t *testing.T) {
	assert.Equal(t, [][]string{{"db", "main", `a.b", c`}, {"größe"}}, catalog.SplitNames(`db.main."a.b"", c", größe`))
	assert.Empty(t, catalog.SplitNames(""))
}

func TestAViewSearchesItsOwnDatabaseFirst(t *testing.T) {
	path := catalog.ConnectionPath("Memory", `lib,other."Raw Data"`)
	assert.Equal(t, catalog.SearchPath{
		catalog.NewSchema("far", "models"), catalog.NewSchema("far", "main"),
		catalog.NewSchema("memory", "lib"), catalog.NewSchema("other", "raw data"), catalog.NewSchema("memory", "main"),
	}, path.InView(catalog.NewSchema("Far", "Models")))
}
