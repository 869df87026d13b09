// Package forked lets a test run a query in the child of a fork, where only C may run.
package forked

/*
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct { uint64_t opaque[8]; } result;
int duckdb_open(const char *path, void **database);
int duckdb_connect(void *database, void **connection);
int duckdb_query(void *connection, const char *sql, result *out);
const char *duckdb_result_error(result *out);
void duckdb_disconnect(void **connection);
void duckdb_close(void **database);

static int fails_in_child(const char *sql, const char *message) {
	void *database, *connection;
	int status = -1;
	duckdb_open(NULL, &database);
	duckdb_connect(database, &connection);
	duckdb_query(connection, "SET threads = 1", NULL);
	if (duckdb_query(connection, sql, NULL) == 0) {
		pid_t child = fork();
		if (child == 0) {
			result out;
			alarm(30);
			_exit(duckdb_query(connection, sql, &out) == 0 || !strstr(duckdb_result_error(&out), message));
		}
		while (child > 0 && waitpid(child, &status, 0) < 0) {}
		status |= duckdb_query(connection, sql, NULL);
	}
	duckdb_disconnect(&connection);
	duckdb_close(&database);
	return status == 0;
}
*/
import "C"

import (
	"unsafe"

	_ "github.com/duckdb/duckdb-go/v2" // defines the C functions
)

// FailsOnlyInChild reports whether a query works before a fork, fails in the child with the
// message, and still works in the parent.
func FailsOnlyInChild(query, message string) bool {
	sql, text := C.CString(query), C.CString(message)
	defer C.free(unsafe.Pointer(sql))
	defer C.free(unsafe.Pointer(text))
	return C.fails_in_child(sql, text) != 0
}
