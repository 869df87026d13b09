// The little C that stands between DuckDB's C API v2 and Go.
#ifndef QUIVER_SHIM_H
#define QUIVER_SHIM_H

#include <stdbool.h>
#include <stdint.h>

// The most arguments of a host function, other than its outputs and its error slot.
#define QUIVER_MAX_ARGUMENTS 5

typedef struct {
	uintptr_t words[QUIVER_MAX_ARGUMENTS];
} quiver_arguments;

// What a host function returned. A first output may fill all four words; a second starts at out[2].
typedef struct {
	int32_t code;
	uintptr_t error;
	uintptr_t out[4];
} quiver_reply;

// Every kind of callback, with the number of handles that it receives before its error slot.
#define QUIVER_CALLBACKS(X)                                                                                            \
	X(SCALAR_EXEC, 2)                                                                                                  \
	X(SINK_BIND, 3)                                                                                                    \
	X(SINK_SIZE, 1)                                                                                                    \
	X(SINK_INIT, 1)                                                                                                    \
	X(SINK_UPDATE, 1)                                                                                                  \
	X(SINK_COMBINE, 1)                                                                                                 \
	X(SINK_FINALIZE, 1)                                                                                                \
	X(SINK_DESTROY, 1)                                                                                                 \
	X(TABLE_BIND, 3)                                                                                                   \
	X(TABLE_OPEN, 2)                                                                                                   \
	X(TABLE_JOIN, 2)                                                                                                   \
	X(TABLE_EXEC, 2)                                                                                                   \
	X(TABLE_PROGRESS, 2)                                                                                               \
	X(OPTION_UPDATE, 2)

#define QUIVER_ENUMERATE(name, handles) QUIVER_##name,
enum { QUIVER_CALLBACKS(QUIVER_ENUMERATE) QUIVER_LOAD };

quiver_reply quiver_call(uintptr_t function, int count, int outputs, quiver_arguments arguments);
quiver_reply quiver_call_with_double(uintptr_t function, uintptr_t handle, double value);
void quiver_destroy(uintptr_t function, uintptr_t handle);

// quiver_callback returns the C function that enters Go for a kind of callback.
uintptr_t quiver_callback(int kind);
// quiver_release returns the C function that releases attached data.
uintptr_t quiver_release(void);
// quiver_prepare_for_fork lets callbacks report an error without entering Go.
void quiver_prepare_for_fork(uintptr_t set_code, uintptr_t set_text);

// quiver_thread identifies the calling thread.
uintptr_t quiver_thread(void);

uintptr_t quiver_find_symbol(const char *name);
int32_t quiver_register_statically(uintptr_t register_function);

#endif
