package textdb

import (
	"strings"

	duckdb "github.com/duckdb/duckdb-go-bindings"
)

// SplitLast cuts a script before its last statement. DuckDB's parser tells how many statements a
// text has but not where they start, so this looks for the last semicolon at which the counts add up.
func (c *Conn) SplitLast(script string) (earlier, last string, err error) {
	total, err := c.countStatements(script)
	if err != nil {
		return "", "", err
	}
	for cut := strings.LastIndexByte(script, ';'); cut >= 0; cut = strings.LastIndexByte(script[:cut], ';') {
		earlier, last = script[:cut+1], script[cut+1:]
		if after, err := c.countStatements(last); err == nil && after > 0 {
			if before, err := c.countStatements(earlier); err == nil && before+after == total {
				return earlier, last, nil
			}
		}
	}
	return "", script, nil
}

func (c *Conn) countStatements(script string) (duckdb.IdxT, error) {
	statements, count, err := c.extract(script)
	duckdb.DestroyExtracted(&statements)
	return count, err
}
