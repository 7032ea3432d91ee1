#include "api/core/access.h"
#include "archive/erasure.h"

static const char schemas[] = "Erasure:\n"
                              "  type: object\n"
                              "  required: [conversations]\n"
                              "  properties:\n"
                              "    conversations: {type: integer, description: How many were erased.}\n";

static void on_erased(void *data, int64_t conversation_count, const struct error *error)
{
    struct request *request = data;
    json *reply = json_new_object(request->arena);
    json_set_integer(request->arena, reply, "conversations", conversation_count);
    if (error)
        request_fail(request, error);
    else
        request_reply(request, 200, reply);
}

static void erase_customer(struct request *request)
{
    const char *customer_id = request_path_part(request, "customer_id");
    struct error *error = NULL;
    if (access_agents_as_text(request))
        error = error_new(request->arena, ERROR_FORBIDDEN,
                          "this key is limited to some agents, and a customer is erased from all");
    else if (!text_is_utf8(slice_of(customer_id)))
        error = error_new(request->arena, ERROR_INVALID, "a customer's id must be percent-encoded UTF-8");
    if (error) {
        request_fail(request, error);
        return;
    }
    erasure_begin(&(struct erasure_options){.arena = request->arena,
                                            .runtime = request->api->options.runtime,
                                            .catalog = &request->snapshot->catalog,
                                            .dialog = request->api->options.dialog,
                                            .customer_id = customer_id,
                                            .on_done = on_erased,
                                            .user = request});
}

static const struct route routes[] = {
    {"DELETE", "/v1/customers/{customer_id}", "Erase all that is kept of a customer", erase_customer,
     .scope = SCOPE_DELETE, .reply = "Erasure"},
};

const struct route_group customer_routes = {routes, COUNT_OF(routes), schemas};
