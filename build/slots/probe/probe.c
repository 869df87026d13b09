// An extension that prints the name of each function in its host's table, in order.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

struct extension_input {
	void *const *(*get_api)(void *extension, const char *version);
	void *extension;
};

void probe_init_c_api_v2(struct extension_input *input) {
	// The table has no length: it ends where an entry is no longer a function of the API.
	for (void *const *entry = input->get_api(input->extension, "v2.0.0"); entry; entry++) {
		Dl_info symbol;
		if (!dladdr(*entry, &symbol) || !symbol.dli_sname || strstr(symbol.dli_sname, "duckdb_v2_") != symbol.dli_sname) {
			break;
		}
		puts(symbol.dli_sname);
	}
	fflush(stdout);
}
