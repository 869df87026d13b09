#define _GNU_SOURCE
#include "shim.h"

#include <dlfcn.h>
#include <pthread.h>

#include "_cgo_export.h"

// Every host function that quiver_call reaches takes integers and pointers, which travel alike, and
// ignores the arguments that it does not declare.
typedef int32_t (*host_function)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

quiver_reply quiver_call(uintptr_t function, int count, int outputs, quiver_arguments arguments) {
	quiver_reply reply = {0};
	uintptr_t a[QUIVER_MAX_ARGUMENTS + 3] = {0};
	for (int i = 0; i < count; i++) {
		a[i] = arguments.words[i];
	}
	for (int i = 0; i < outputs; i++) {
		a[count + i] = (uintptr_t)&reply.out[2 * i];
	}
	a[count + outputs] = (uintptr_t)&reply.error;
	reply.code = ((host_function)function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
	return reply;
}

quiver_reply quiver_call_with_double(uintptr_t function, uintptr_t handle, double value) {
	quiver_reply reply = {0};
	reply.code = ((int32_t(*)(uintptr_t, double, uintptr_t *))function)(handle, value, &reply.error);
	return reply;
}

void quiver_destroy(uintptr_t function, uintptr_t handle) {
	((int32_t(*)(uintptr_t *))function)(&handle);
}

// Go's runtime does not survive fork, so a forked child must never enter it.

struct text {
	const char *start;
	uint64_t length;
};

static bool forked;
static int32_t (*set_error_code)(uintptr_t, int32_t);
static int32_t (*set_error_text)(uintptr_t, const struct text *);

static void note_fork(void) {
	forked = true;
}

void quiver_prepare_for_fork(uintptr_t set_code, uintptr_t set_text) {
	set_error_code = (int32_t(*)(uintptr_t, int32_t))set_code;
	set_error_text = (int32_t(*)(uintptr_t, const struct text *))set_text;
	pthread_atfork(NULL, NULL, note_fork);
}

static void enter_go(int kind, uintptr_t first, uintptr_t second, uintptr_t context, uintptr_t *error) {
	static const char message[] = "quiver cannot run in a process that was forked after quiver was loaded. "
	                              "Start the process with spawn or exec, or load quiver only after the fork";
	const int32_t invalid_input = 2001;
	if (!forked) {
		quiverCallback(kind, first, second, context, *error);
		return;
	}
	set_error_code(*error, invalid_input);
	set_error_text(*error, &(struct text){message, sizeof(message) - 1});
}

#define PARAMETERS_1 uintptr_t info
#define PARAMETERS_2 uintptr_t info, uintptr_t context
#define PARAMETERS_3 uintptr_t info, uintptr_t result, uintptr_t context
#define HANDLES_1    info, 0, 0
#define HANDLES_2    info, 0, context
#define HANDLES_3    info, result, context
#define DEFINE(name, handles)                                                                                          \
	static void on_##name(PARAMETERS_##handles, uintptr_t *error) {                                                    \
		enter_go(QUIVER_##name, HANDLES_##handles, error);                                                             \
	}
QUIVER_CALLBACKS(DEFINE)

uintptr_t quiver_callback(int kind) {
#define ADDRESS(name, handles) (uintptr_t) on_##name,
	const uintptr_t callbacks[] = {QUIVER_CALLBACKS(ADDRESS)};
	return callbacks[kind];
}

static void release(uintptr_t data) {
	if (!forked) {
		quiverRelease(data);
	}
}

uintptr_t quiver_release(void) {
	return (uintptr_t)release;
}

// Loading, from a file or as a part of the program.

#define API_VERSION "v2.0.0"

struct extension_input {
	uintptr_t (*get_api)(uintptr_t extension, const char *version);
	uintptr_t extension, context, *error;
};

__attribute__((visibility("default"))) void quiver_init_c_api_v2(struct extension_input *input) {
	uintptr_t table = input->get_api(input->extension, API_VERSION);
	if (table) { // otherwise the host has recorded why
		enter_go(QUIVER_LOAD, input->extension, table, input->context, input->error);
	}
}

static void load_statically(struct extension_input *input) {
	enter_go(QUIVER_LOAD, input->extension, 0, input->context, input->error);
}

// The first layout of the host's description of a static extension.
struct descriptor {
	uint32_t layout;
	void *set_error, *internal;
	const char *name, *extension_version, *api_version;
	void *entry_cpp, *entry_v1;
	void (*entry_v2)(struct extension_input *);
};

static int32_t describe(struct descriptor *descriptor) {
	descriptor->layout = 1;
	descriptor->name = "quiver";
	descriptor->extension_version = "static";
	descriptor->api_version = API_VERSION;
	descriptor->entry_v2 = load_statically;
	return 0;
}

int32_t quiver_register_statically(uintptr_t register_function) {
	return ((int32_t(*)(int32_t(*)(struct descriptor *)))register_function)(describe);
}

uintptr_t quiver_thread(void) {
	return (uintptr_t)pthread_self();
}

uintptr_t quiver_find_symbol(const char *name) {
	return (uintptr_t)dlsym(RTLD_DEFAULT, name);
}
