/* Test buttons: trying a resource, as it is stored or as the request's "config" has it. Nothing is saved. */
#pragma once
#include "api/admin/admin.h"

/* run gets the compiled resource. request->snapshot is by then the one that holds it. */
void trial_begin(struct request *request, const char *type_name,
                 void (*run)(struct request *request, const void *compiled));

/* The YAML of the "config" that each test route's body may have. */
#define TRIAL_CONFIG "    config: {type: object, description: A configuration to try in place of the stored one.}\n"
