#include "telephony/worker/spandsp.h"

#include <dlfcn.h>

struct spandsp spandsp;

struct error *spandsp_load(struct arena *arena)
{
    void *library = dlopen("libspandsp.so.2", RTLD_NOW);
    bool is_whole = library != NULL;
#define X(name) is_whole = is_whole && (spandsp.name = (__typeof__(name) *)dlsym(library, #name));
    SPANDSP_FUNCTIONS(X)
#undef X
    return is_whole ? NULL : error_new(arena, ERROR_INTERNAL, "the telephone needs spandsp: %s", dlerror());
}
