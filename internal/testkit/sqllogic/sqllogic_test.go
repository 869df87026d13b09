package sqllogic

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDialect(t *testing.T) {
	require.NoError(t, Runner{Scratch: t.TempDir()}.RunFile(t.Context(), "testdata/dialect.test"))
}

func TestWrongFilesFail(t *testing.T) {
	for _, c := range []struct{ file, want string }{
		{"query I\nSELECT 1\n----\n2", "1: expected 2 in row 1, column 1, got 1"},
		{"query I\nSELECT 1\n----", "expected 0 values, got 1"},
		{"query I\nSELECT 1 WHERE false\n----\n1", "expected 1 values, got 0"},
		{"query II\nSELECT 1\n----\n1", "expected 2 columns, got 1"},
		{"query I\nVALUES (2), (1)\n----\n1\n2", "expected 1 in row 1"},
		{"query I\nSELECT 9007199254740993\n----\n9007199254740992", "expected 9007199254740992"},
		{"query R\nSELECT 1.001::DOUBLE\n----\n1", "expected 1 in"},
		{"query T\nSELECT '01'\n----\n1", "expected 1 in"},
		{"query T\nSELECT 'abc'\n----\n<REGEX>:b", "expected <REGEX>:b"},
		{"query T\nSELECT 'abc'\n----\n<!REGEX>:.*b.*", "expected <!REGEX>"},
		{"query I\nSELECT 1\n----\n1 values hashing to 00000000000000000000000000000000", "got 1 values hashing to b026"},
		{"query I nosort x\nSELECT 1\n\nquery I nosort x\nSELECT 2", "4: the result differs from x at line 1"},
		{"query I nosort x\nSELECT 1\n----", "nothing is compared with the label x"},
		{"statement ok\nFROM missing", "Catalog Error"},
		{"statement error\nSELECT 1\n----\nError", "the statement succeeded"},
		{"statement error\nFROM missing\n----\nBinder Error", "got: Catalog Error"},
		{"statement error\nSELECT 'quoted' FROM missing\n----\nquoted", "got: Catalog Error"},
		{"statement error\nFROM missing", "needs ----"},
		{"loop i 0 3\n\nquery I\nSELECT ${i} < 2\n----\ntrue\n\nendloop", "3: expected 1"},
		{"concurrentloop i 0 3\n\nquery I\nSELECT ${i} < 2\n----\ntrue\n\nendloop", "3: expected 1"},
		{"loop i 0 3\n", "no endloop"},
		{"loop i 3 3\nendloop", "never run"},
		{"endloop", "unknown directive"},
		{"\nremark ok\nSELECT 1", `2: unknown directive "remark"`},
		{"statement fine\nSELECT 1", "the arguments of statement"},
		{"onlyif i=1\nstatement ok\nSELECT 1", "not a loop variable"},
		{"require no_such_extension", "no_such_extension"},
	} {
		require.ErrorContains(t, Runner{Scratch: t.TempDir()}.run(t.Context(), c.file), c.want, c.file)
	}
}
