package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestService(t *testing.T) {
	s, err := newService()
	require.NoError(t, err)
	defer s.db.Close()
	get := func(query string) *httptest.ResponseRecorder {
		response := httptest.NewRecorder()
		s.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/route?"+query, nil))
		return response
	}

	var found route
	require.NoError(t, json.Unmarshal(get("from=0&to=3010").Body.Bytes(), &found))
	require.EqualValues(t, 0, found.Crossings[0])
	require.EqualValues(t, 3010, found.Crossings[len(found.Crossings)-1])

	var shortest, driven int64
	require.NoError(t, s.db.QueryRow(`WITH RECURSIVE best(node, cost) USING KEY (node, min(cost)) AS (
		SELECT 0::BIGINT, 0::BIGINT UNION SELECT dst, cost + metres FROM best JOIN quiver_pinned('road') ON src = node)
		SELECT cost FROM best WHERE node = 3010`).Scan(&shortest))
	require.NoError(t, s.db.QueryRow(`SELECT sum(metres)::BIGINT FROM quiver_pinned('road')
		WHERE list_extract($1::BIGINT[], list_position($1::BIGINT[], src) + 1) = dst`, found.Crossings).Scan(&driven))
	require.Equal(t, shortest, found.Metres)
	require.Equal(t, shortest, driven)

	require.Equal(t, http.StatusNotFound, get("from=0&to=90000").Code)
	require.Equal(t, http.StatusBadRequest, get("from=0&to=home").Code)
}
