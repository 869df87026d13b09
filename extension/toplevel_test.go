package extension

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheTextShowsWhichCallIsBoundFirst(t *testing.T) {
	for statement, want := range map[string]bool{
		"FROM f(?)": true,
		"-- it's a report\nSELECT count(*), 'with' AS \"from\" FROM (SELECT m(a) FROM F('q')) JOIN v USING (a)": true,
		"CREATE OR REPLACE TEMP TABLE s.t AS FROM f('q')":                                                       true,
		"COPY (FROM system.main.f('q')) TO 'file'":                                                              true,
		"CREATE VIEW s.v AS FROM f('q')":                                                                        false,
		"WITH edge AS (SELECT 1) FROM f('q')":                                                                   false,
		"FROM v, f('q')":                                                                                        false,
		"FROM my_f('q')":                                                                                        false,
		"FROM mine.f('q')":                                                                                      false,
		"FROM v SELECT (FROM f('q'))":                                                                           false,
		"SELECT m(), (FROM f('q'))":                                                                             false,
		"SELECT m() UNION ALL FROM f('q')":                                                                      false,
		"SELECT m() IS DISTINCT FROM (FROM f('q'))":                                                             false,
		"FROM -- f('q')\n v":                                                                                    false,
		"SELECT $$ FROM f($$ FROM v":                                                                            false,
		"SELECT ' FROM f(' FROM v":                                                                              false,
		"SELECT /* /* */ FROM f( */ 1 FROM v":                                                                   false,
		"":                                                                                                      false,
	} {
		assert.Equal(t, want, bindsFirst(statement, "f"), statement)
	}
}
