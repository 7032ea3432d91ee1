/* An operator's account is gone, and their conversations must not be left with nobody. */
#include "base/log.h"
#include "conversation/conversation.h"
#include "conversation/handover/operator.h"

enum { PAGE = 200 };

struct departure {
    struct store_job job;
    struct dialog *dialog;
    json *fields;
    LIST(const char *) ids;
    size_t open_count;
    void (*on_done)(void *user);
    void *user;
};

static void find_held(struct transaction *transaction, void *data)
{
    struct departure *departure = data;
    struct conversation_filter filter = {.operator_status = "active", .max_count = PAGE};
    departure->ids.count = 0;
    for (size_t count = PAGE; count == PAGE;) {
        struct conversation_rows page = conversations_list(transaction, &filter);
        count = page.list.count;
        LIST_EACH (row, page.list) {
            const json *notes = state_get(json_parse_or_null(transaction->arena, row->state), STATE_OPERATOR);
            if (json_equal(json_get(notes, "login"), json_get(departure->fields, "login")))
                LIST_PUSH(transaction->arena, departure->ids, row->id);
            filter.before_id = row->id;
        }
    }
}

static void on_released(void *data, [[maybe_unused]] const json *answer, const struct error *error)
{
    struct departure *departure = data;
    if (error && error->code != ERROR_CONVERSATION_ENDED && error->code != ERROR_NOT_FOUND)
        log_warning("a removed operator's conversation must be released by hand: %s", error->message);
    if (--departure->open_count)
        return;
    departure->on_done(departure->user);
    dialog_let_go(departure->dialog);
    arena_free(departure->job.arena);
}

static void on_found(void *data, struct error *error)
{
    struct departure *departure = data;
    departure->open_count = departure->ids.count + 1;
    LIST_EACH (id, departure->ids) {
        struct dialog_input *input = ARENA_NEW(departure->job.arena, struct dialog_input);
        *input = (struct dialog_input){.kind = &input_operator_gone,
                                       .conversation_id = *id,
                                       .fields = departure->fields,
                                       .on_done = on_released,
                                       .user = departure};
        dialog_submit(departure->dialog, input);
    }
    on_released(departure, NULL, error);
}

void dialog_drop_operator(struct dialog *dialog, const char *login, void (*on_done)(void *user), void *user)
{
    struct arena *arena = arena_new();
    struct departure *departure = ARENA_NEW(arena, struct departure);
    *departure = (struct departure){.job = {.arena = arena, .run = find_held, .done = on_found, .user = departure},
                                    .dialog = dialog,
                                    .fields = json_new_object(arena),
                                    .on_done = on_done,
                                    .user = user};
    json_set_text(arena, departure->fields, "login", text_copy(arena, login));
    dialog_hold(dialog);
    store_read(dialog->runtime->store, &departure->job);
}
