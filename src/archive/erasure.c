/* First the conversations, since a running one could still write the rest. */
#include "archive/erasure.h"

#include "conversation/settings.h"
#include "store/rows/retention_rows.h"
#include "store/store.h"
#include "tool/auth/sign_in.h"

enum { BATCH = 64 };

struct erasure {
    struct erasure_options options;
    struct store_job job; /* its arena is of one batch */
    struct conversation_rows found;
    struct sql_names tools;
    struct dialog_input inputs[BATCH];
    size_t pending;
    int64_t erased_count;
    struct error *error;
};

static void find_rest(struct erasure *erasure);

static void erase_rows(struct transaction *transaction, void *erasure)
{
    customer_rows_erase(transaction, ((struct erasure *)erasure)->options.customer_id);
}

static void report(void *data, struct error *error)
{
    const struct erasure *erasure = data;
    erasure->options.on_done(erasure->options.user, erasure->erased_count, error_copy(erasure->options.arena, error));
}

static void finish(struct erasure *erasure)
{
    if (erasure->error) {
        report(erasure, erasure->error);
        return;
    }
    erasure->job = (struct store_job){.arena = erasure->job.arena, .run = erase_rows, .done = report, .user = erasure};
    store_write(erasure->options.runtime->store, &erasure->job);
}

static void note_error(struct erasure *erasure, const struct error *error)
{
    if (error && error->code != ERROR_NOT_FOUND && !erasure->error)
        erasure->error = error_copy(erasure->options.arena, error);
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
    const struct catalog *catalog = erasure->options.catalog;
    LIST_EACH (name, erasure->tools.list) {
        const struct tool *tool = catalog->find(catalog, tool_type.name, *name);
        if (!tool || !oauth_of(tool) || !oauth_of(tool)->is_per_customer)
            continue;
        struct sign_in *sign_in = ARENA_NEW(erasure->options.arena, struct sign_in);
        *sign_in = (struct sign_in){.arena = erasure->options.arena,
                                    .runtime = erasure->options.runtime,
                                    .allowed_networks = &settings_of(catalog)->allowed_networks,
                                    .oauth = oauth_of(tool),
                                    .customer_id = erasure->options.customer_id,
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
        transaction, &(struct conversation_filter){.customer_id = erasure->options.customer_id, .max_count = BATCH});
    if (!erasure->found.list.count)
        erasure->tools = customer_rows_tools(transaction, erasure->options.customer_id);
}

static void on_found(void *data, struct error *error)
{
    struct erasure *erasure = data;
    if (error) {
        report(erasure, error);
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
        dialog_submit(erasure->options.dialog, input);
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
    store_search(erasure->options.runtime->store, &erasure->job);
}

void erasure_begin(const struct erasure_options *options)
{
    struct erasure *erasure = ARENA_NEW(options->arena, struct erasure);
    erasure->options = *options;
    arena_on_free(options->arena, free_batch, erasure);
    find_rest(erasure);
}
