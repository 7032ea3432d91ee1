#include "api/core/customer.h"

#include <string.h>

enum { MAX_CUSTOMER_ID_BYTES = 256 };

struct error *customer_read_headers(struct request *request, json *fields)
{
    struct arena *arena = request->arena;
    struct slice id = slice_of(request_header(request, "X-Customer-Id"));
    if (id.length > MAX_CUSTOMER_ID_BYTES || !text_is_utf8(id))
        return error_new(arena, ERROR_INVALID, "X-Customer-Id must be UTF-8 text of up to %d bytes",
                         MAX_CUSTOMER_ID_BYTES);
    json_set_text(arena, fields, "customer_id", id.length ? id.data : NULL);
    char *rest = text_copy(arena, request_header(request, "X-Customer-Groups"));
    json *groups = rest ? json_set_array(arena, fields, "groups") : NULL;
    for (char *group; (group = strsep(&rest, ","));)
        json_push(arena, groups, json_new_text(arena, slice_copy(arena, slice_trim(slice_of(group)))));
    return NULL;
}
