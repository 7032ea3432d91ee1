#include "conversation/peers.h"

#include "conversation/alarm.h"
#include "conversation/recovery.h"

#include <string.h>

#define CONVERSATION_ENDING "conversation.ending" /* its id, a space and the reason */
#define CONVERSATION_STUCK "conversation.stuck"

/* For a notice that was lost, and for the end of a drain. */
enum { LOOK_AGAIN_MS = 500 };

void peers_stop_waiting(struct conversation *conversation)
{
    if (!conversation->is_waiting)
        return;
    conversation->is_waiting = false;
    timer_close(&conversation->look_again);
    conversation_note_question(conversation);
    conversation_review(conversation);
}

static void look_again(void *conversation)
{
    peers_stop_waiting(conversation);
}

struct watch {
    struct store_job job;
    struct dialog *dialog;
    const char *id, *end_reason;
    bool is_held;
};

static void write_watch(struct transaction *transaction, void *data)
{
    struct watch *watch = data;
    conversations_watch(transaction, watch->id);
    watch->is_held =
        conversations_is_held_elsewhere(transaction, &(struct conversation_row){watch->id, .is_running = true});
    if (watch->end_reason)
        sql_publish(transaction, CONVERSATION_ENDING,
                    text_format(transaction->arena, "%s %s", watch->id, watch->end_reason));
}

static void on_watched(void *data, struct error *error)
{
    struct watch *watch = data;
    struct conversation *conversation = map_get(&watch->dialog->conversations, watch->id);
    if (conversation && !error && !watch->is_held)
        peers_stop_waiting(conversation);
    dialog_let_go(watch->dialog);
    arena_free(watch->job.arena);
}

void peers_wait(struct conversation *conversation)
{
    struct dialog *dialog = conversation->dialog;
    const struct dialog_input *next = TAILQ_FIRST(&conversation->inbox);
    struct arena *arena = arena_new();
    struct watch *watch = ARENA_NEW(arena, struct watch);
    *watch = (struct watch){{arena, write_watch, on_watched, watch, .is_concurrent = true},
                            dialog,
                            text_copy(arena, conversation->id),
                            next->kind->ends_for ? text_copy(arena, next->kind->ends_for(next)) : NULL};
    conversation->is_waiting = true;
    timer_start(&conversation->look_again, dialog->runtime->loop, LOOK_AGAIN_MS, look_again, conversation);
    dialog_hold(dialog);
    store_write(dialog->runtime->store, &watch->job);
}

static void refresh([[maybe_unused]] void *user, [[maybe_unused]] const char *id, void *conversation)
{
    peers_stop_waiting(conversation);
    followers_refresh(conversation, INT64_MAX);
}

static void on_changed(void *data, const char *id)
{
    struct dialog *dialog = data;
    if (!id)
        map_each(&dialog->conversations, refresh, NULL);
    else if (map_get(&dialog->conversations, id))
        refresh(NULL, id, map_get(&dialog->conversations, id));
}

static void on_ending(void *data, const char *message)
{
    if (!message)
        return;
    struct arena *scratch = arena_new();
    char *reason = text_copy(scratch, message);
    const struct conversation *conversation = map_get(&((struct dialog *)data)->conversations, strsep(&reason, " "));
    struct turn *turn = conversation ? conversation->turn : NULL;
    if (turn && !turn->load.arena && turn->row.is_running)
        turn_interrupt(turn, text_copy(turn->arena, reason));
    arena_free(scratch);
}

/* A notice needs no room in any table. */
static void publish_stuck(struct transaction *transaction, void *id)
{
    sql_publish(transaction, CONVERSATION_STUCK, id);
}

void peers_tell_stuck(const struct conversation *conversation)
{
    struct store *store = conversation->dialog->runtime->store;
    if (store_is_shared(store))
        store_write_and_forget(store, publish_stuck, slice_of(conversation->id));
}

static void on_stuck(void *data, const char *id)
{
    struct conversation *conversation = id ? map_get(&((struct dialog *)data)->conversations, id) : NULL;
    if (!conversation || !conversation->is_waiting)
        return;
    conversation->waits_in_vain = true;
    peers_stop_waiting(conversation);
}

static void on_node_gone(void *data, [[maybe_unused]] const char *node)
{
    struct dialog *dialog = data;
    recovery_sweep_soon(dialog, 0);
    alarms_expect(dialog->alarms, 0);
}

void peers_start(struct dialog *dialog)
{
    dialog->news[0] = (struct subscription){CONVERSATION_CHANGED, on_changed, dialog};
    dialog->news[1] = (struct subscription){CONVERSATION_ENDING, on_ending, dialog};
    dialog->news[2] = (struct subscription){STORE_NODE_GONE, on_node_gone, dialog};
    dialog->news[3] = (struct subscription){CONVERSATION_STUCK, on_stuck, dialog};
    for (size_t i = 0; i < COUNT_OF(dialog->news) && store_is_shared(dialog->runtime->store); i++)
        store_subscribe(dialog->runtime->store, &dialog->news[i]);
}

void peers_stop(struct dialog *dialog)
{
    for (size_t i = 0; i < COUNT_OF(dialog->news); i++)
        store_unsubscribe(&dialog->news[i]);
}
