package manual_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/quiver-duckdb/quiver/internal/client/render"
	"github.com/quiver-duckdb/quiver/internal/client/textdb"
	"github.com/quiver-duckdb/quiver/test/internal/checkout"
)

// A block is fenced code, with the words after its opening fence.
type block struct {
	line       int
	info, code string
}

func parsePage(page string) (blocks []block, links []string) {
	source := []byte(page)
	root := goldmark.DefaultParser().Parse(text.NewReader(source))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // It has no error to return.
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			if entering && node.Info != nil {
				line := 1 + strings.Count(page[:node.Info.Segment.Start], "\n")
				blocks = append(blocks, block{line, string(node.Info.Segment.Value(source)), string(node.Lines().Value(source))})
			}
		case *ast.Link:
			links = append(links, string(node.Destination))
		case *ast.Image:
			links = append(links, string(node.Destination))
		}
		return ast.WalkContinue, nil
	})
	return blocks, links
}

// runBlocks runs the "sql" blocks of a page in order. A "sql error" block must fail, a "sql fragment"
// block is skipped, and a "text result" block must be the last result as the command prints it, or
// a part of the last error.
func runBlocks(ctx context.Context, conn *textdb.Conn, blocks []block) error {
	var printed strings.Builder
	var failure error
	for _, b := range blocks {
		shown := strings.TrimSpace(b.code)
		switch {
		case b.info == "sql" || b.info == "sql error":
			failure = conn.Run(ctx, b.code, func(result *textdb.Result) error {
				printed.Reset()
				return render.Table(&printed, result, textdb.AllRows)
			})
			if failure != nil && b.info == "sql" {
				return fmt.Errorf("line %d: %w", b.line, failure)
			}
			if failure == nil && b.info == "sql error" {
				return fmt.Errorf("line %d: the SQL does not fail", b.line)
			}
		case b.info == "text result" && failure != nil:
			if !strings.Contains(failure.Error(), shown) {
				return fmt.Errorf("line %d: the error is\n%w", b.line, failure)
			}
		case b.info == "text result" && shown != strings.TrimSpace(printed.String()):
			return fmt.Errorf("line %d: the result is\n%s", b.line, &printed)
		case strings.HasPrefix(b.info, "sql") && b.info != "sql fragment":
			return fmt.Errorf("line %d: unknown kind of block %q", b.line, b.info)
		}
	}
	return nil
}

func TestPages(t *testing.T) {
	root := checkout.Root(t)
	for _, path := range checkout.Files(t, root, ".md") {
		t.Run(strings.TrimPrefix(path, root+"/"), func(t *testing.T) {
			blocks, links := parsePage(read(t, path))
			if err := runBlocks(t.Context(), connect(t), blocks); err != nil {
				t.Error(err)
			}
			for _, link := range links {
				target, err := url.Parse(link)
				require.NoError(t, err)
				if target.Scheme == "" {
					_, err := os.Stat(filepath.Join(filepath.Dir(path), target.Path))
					assert.NoError(t, err, "a link leads nowhere")
				}
			}
		})
	}
}

func TestWrongPagesFail(t *testing.T) {
	for page, want := range map[string]string{
		"~~~sql\nFROM missing\n~~~":                                   "line 1: Catalog Error",
		"~~~sql error\nSELECT 1\n~~~":                                 "does not fail",
		"~~~sql\nSELECT 1\n~~~\n~~~text result\n2\n~~~":               "line 4: the result is",
		"~~~sql error\nFROM missing\n~~~\n~~~text result\nOdd\n~~~":   "the error is",
		"~~~sql fragment\nFROM missing\n~~~\n~~~sql odd\nSELECT\n~~~": "line 4: unknown kind",
	} {
		blocks, _ := parsePage(page)
		require.ErrorContains(t, runBlocks(t.Context(), connect(t), blocks), want)
	}
}
