/* Erasing a customer: first the conversations, since a running one could still write the rest. */
#include "api/core/access.h"
#include "conversation/settings.h"
#include "store/rows/retention_rows.h"
#include "tool/auth/sign_in.h"

enum { BATCH = 64 };

static const char schemas[] = "Erasure:\n"
                              "  type: object\n"
                              "  required: [conversations]\n"
                              "  properties:\n"
                              "    conversations: {type: integer, description: How many were erased.}\n";

struct erasure {
    struct request *request;
    const char *customer_id;
    struct store_job job; /* its arena is of one batch */
    struct conversation_rows found;
    struct sql_names tools;
    struct dialog_input inputs[BATCH];
    size_t pending;
    int64_t erased_count;
    struct error *error;
};

static void find_rest(struct erasure *erasure);

static void erase_rows(struct transaction *transaction, void *data)
{
    struct request *request = data;
    customer_rows_erase(transaction, request_path_part(request, "customer_id"));
}

static void finish(struct erasure *erasure)
{
    struct request *request = erasure->request;
    if (erasure->error) {
        request_fail(request, erasure->error);
        return;
    }
    json_set_integer(request->arena, request->state = json_new_object(request->arena), "conversations",
                     erasure->erased_count);
    request_reply_from_store(request, store_write, erase_rows);
}

static void note_error(struct erasure *erasure, const struct error *error)
{
    if (error && error->code != ERROR_NOT_FOUND && !erasure->error)
        erasure->error = error_copy(erasure->request->arena, error);
}

static void on_disconnected(void *data, [[maybe_unused]] const json *result, const struct error *error)
{
    struct erasure *erasure = data;
    note_error(erasure, error);
    if (!--erasure->pending)
        finish(erasure);
}

/* So that the providers revoke the tokens, and no refresh under way stores them again. */
static void disconnect_accounts(struct erasure *erasure)
{
    struct request *request = erasure->request;
    const struct catalog *catalog = &request->snapshot->catalog;
    LIST_EACH (name, erasure->tools.list) {
        const struct tool *tool = catalog->find(catalog, tool_type.name, *name);
        if (!tool || !oauth_of(tool) || !oauth_of(tool)->is_per_customer)
            continue;
        struct sign_in *sign_in = ARENA_NEW(request->arena, struct sign_in);
        *sign_in = (struct sign_in){.arena = request->arena,
                                    .runtime = request->api->options.runtime,
                                    .allowed_networks = &settings_of(catalog)->allowed_networks,
                                    .oauth = oauth_of(tool),
                                    .customer_id = erasure->customer_id,
                                    .on_done = on_disconnected,
                                    .user = erasure};
        erasure->pending++;
        sign_in_disconnect(sign_in);
    }
    if (!erasure->pending)
        finish(erasure);
}

static void on_erased(void *data, [[maybe_unused]] const json *answer, const struct error *error)
{
    struct erasure *erasure = data;
    note_error(erasure, error);
    erasure->erased_count += !error;
    if (--erasure->pending)
        return;
    if (erasure->error)
        finish(erasure);
    else
        find_rest(erasure);
}

static void read_rest(struct transaction *transaction, void *data)
{
    struct erasure *erasure = data;
    erasure->found = conversations_list(
        transaction, &(struct conversation_filter){.customer_id = erasure->customer_id, .max_count = BATCH});
    if (!erasure->found.list.count)
        erasure->tools = customer_rows_tools(transaction, erasure->customer_id);
}

static void on_found(void *data, struct error *error)
{
    struct erasure *erasure = data;
    if (error) {
        request_fail(erasure->request, error_copy(erasure->request->arena, error));
        return;
    }
    if (!erasure->found.list.count) {
        disconnect_accounts(erasure);
        return;
    }
    LIST_EACH (row, erasure->found.list) {
        struct dialog_input *input = &erasure->inputs[erasure->pending++];
        *input = (struct dialog_input){
            .kind = &input_erase, .conversation_id = row->id, .on_done = on_erased, .user = erasure};
        dialog_submit(erasure->request->api->options.dialog, input);
    }
}

static void free_batch(void *erasure)
{
    arena_free(((struct erasure *)erasure)->job.arena);
}

static void find_rest(struct erasure *erasure)
{
    free_batch(erasure);
    erasure->job = (struct store_job){.arena = arena_new(), .run = read_rest, .done = on_found, .user = erasure};
    store_search(erasure->request->api->options.runtime->store, &erasure->job);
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
    struct erasure *erasure = ARENA_NEW(request->arena, struct erasure);
    erasure->request = request;
    erasure->customer_id = customer_id;
    arena_on_free(request->arena, free_batch, erasure);
    find_rest(erasure);
}

static const struct route routes[] = {
    {"DELETE", "/v1/customers/{customer_id}", "Erase all that is kept of a customer", erase_customer,
     .scope = SCOPE_DELETE, .reply = "Erasure"},
};

const struct route_group customer_routes = {routes, COUNT_OF(routes), schemas};
