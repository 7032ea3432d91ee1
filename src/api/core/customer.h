/* The headers by which a backend names its user, in protocols whose bodies have no place for that. */
#pragma once
#include "api/core/route.h"

/* Sets "customer_id" from X-Customer-Id and "groups" from X-Customer-Groups, each only if it is given. */
[[nodiscard]] struct error *customer_read_headers(struct request *request, json *fields);
