/* What a retention would erase, for asking before it is set. */
#include "api/core/route.h"
#include "base/clock.h"
#include "base/embed.h"
#include "store/rows/retention_rows.h"

EMBED(retention_schemas, "api/admin/retention_routes.yaml");

enum { MAX_COUNTED = 10000 };

static void count(struct transaction *transaction, void *data)
{
    struct request *request = data;
    struct arena *arena = request->arena;
    int64_t ended_before = clock_now_ms() - config_duration_ms(request->query, "retention");
    size_t found =
        ended_before > 0 ? retention_find_conversations(transaction, ended_before, "", MAX_COUNTED).list.count : 0;
    request->state = json_new_object(arena);
    json_set_integer(arena, request->state, "conversations", (int64_t)found);
    json_set_boolean(arena, request->state, "has_more", found == MAX_COUNTED);
}

static void preview(struct request *request)
{
    request_reply_from_store(request, store_search, count);
}

static const struct route routes[] = {
    {"GET", "/v1/admin/retention-preview", "Count the conversations that a retention would erase now", preview,
     .scope = SCOPE_ADMIN_READ, .query = "RetentionQuery", .reply = "RetentionPreview"},
};

const struct route_group retention_routes = {routes, COUNT_OF(routes), retention_schemas};
