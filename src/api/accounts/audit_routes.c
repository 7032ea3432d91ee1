#include "api/core/route.h"
#include "base/embed.h"
#include "store/rows/audit.h"

EMBED(audit_schemas, "api/accounts/audit_routes.yaml");

static void read_entries(struct transaction *transaction, void *data)
{
    struct request *request = data;
    const json *query = request->query, *before = json_get(query, "before");
    request->state =
        audit_page(transaction, &(struct audit_filter){.actor = json_get_text(query, "actor"),
                                                       .action = json_get_text(query, "action"),
                                                       .target = json_get_text(query, "target"),
                                                       .text = json_get_text(query, "q"),
                                                       .before_seq = before ? json_integer(before) : INT64_MAX,
                                                       .max_count = json_get_integer(query, "limit")});
}

static void list_entries(struct request *request)
{
    request_reply_from_store(request, store_search, read_entries);
}

static const struct route routes[] = {
    {"GET", "/v1/admin/audit", "Read the audit trail, newest first", list_entries, .query = "AuditQuery",
     .reply = "AuditEntries"},
};

const struct route_group audit_routes = {routes, COUNT_OF(routes), audit_schemas};
