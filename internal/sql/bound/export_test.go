package bound

// AllVolatile lets the tests compare the list with DuckDB's.
var AllVolatile = volatile

// AllStable does so for the other list.
var AllStable = stable
