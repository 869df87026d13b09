package extension

import "fmt"

// comparedRows selects from %s what is compared of each row: its type, and its values with the
// floating-point numbers rounded, since the order of a sum is free.
const comparedRows = `
SELECT row(*COLUMNS(*)) AS compared FROM (
  SELECT typeof(quiver_internal_row),
         CASE WHEN typeof(COLUMNS(*)) IN ('FLOAT', 'DOUBLE') THEN NULL ELSE COLUMNS(*) END,
         CASE WHEN typeof(COLUMNS(*)) IN ('FLOAT', 'DOUBLE') THEN printf('%%.9g', TRY_CAST(COLUMNS(*) AS DOUBLE) + 0) END
  FROM (%s) quiver_internal_row)`

// verify returns the body of quiver_verify, which counts each distinct row on both sides.
func verify(call, native string) string {
	return fmt.Sprintf(`
SELECT missing_rows = 0 AND extra_rows = 0 AS equal, * FROM (
  SELECT coalesce(sum(native), 0)::BIGINT AS native_rows, coalesce(sum(quiver), 0)::BIGINT AS quiver_rows,
         coalesce(sum(greatest(native - quiver, 0)), 0)::BIGINT AS missing_rows,
         coalesce(sum(greatest(quiver - native, 0)), 0)::BIGINT AS extra_rows
  FROM (
    SELECT count(*) FILTER (is_native) AS native, count(*) FILTER (NOT is_native) AS quiver
    FROM (SELECT false AS is_native, compared FROM (%s) UNION ALL SELECT true, compared FROM (%s))
    GROUP BY compared))`, fmt.Sprintf(comparedRows, call), fmt.Sprintf(comparedRows, native))
}
