/* Following a conversation: first what is stored, then what is live, with nothing lost or repeated between them. */
#include "conversation/conversation.h"
#include "conversation/turn_inner.h"

#include <stdlib.h>

enum { PAGE_EVENTS = 500, PAGE_BYTES = 256 * 1024 };

struct follower {
    struct follower_options options; /* after_seq advances */
    struct conversation *conversation;
    enum { READING, GIVING, PAUSED, LIVE } state;
    bool is_open, is_stopped;
    bool missed_events; /* something was published during the read, so it must read again */

    struct store_job read;
    struct conversation_row row;
    struct event_rows page;
    struct task release;
    TAILQ_ENTRY(follower) link;
};

static struct loop *loop_of(const struct follower *follower)
{
    return follower->conversation->dialog->runtime->loop;
}

static void release(void *data)
{
    struct follower *follower = data;
    TAILQ_REMOVE(&follower->conversation->followers, follower, link);
    conversation_review(follower->conversation);
    free(follower);
}

void follower_stop(struct follower *follower)
{
    follower->is_stopped = true;
    if (follower->state != READING)
        task_defer(&follower->release, loop_of(follower), release, follower);
}

static void close_follower(struct follower *follower, const struct error *error)
{
    if (follower->is_stopped)
        return;
    follower_stop(follower);
    follower->options.on_close(follower->options.user, error);
}

static void give(struct follower *follower, const struct event *event)
{
    if (follower->is_stopped || follower->state == PAUSED || (event->seq && event->seq <= follower->options.after_seq))
        return;
    if (event->seq)
        follower->options.after_seq = event->seq;
    follower->options.on_event(follower->options.user, event);
}

/* The running turn may have published events that are not stored yet, and the start of a message. */
static void catch_up_with_turn(struct follower *follower, struct arena *arena)
{
    const struct turn *turn = follower->conversation->turn;
    if (!turn || !turn->inner->journal.published)
        return;
    const struct journal *journal = &turn->inner->journal;
    for (size_t i = journal->first_new; i < journal->published; i++)
        if (journal->events.items[i].seq)
            give(follower, &journal->events.items[i]);
    json *data = json_new_object(arena);
    json_set_text(arena, data, "text",
                  slice_copy(arena, (struct slice){journal->text.data, journal->published_text_bytes}));
    if (journal->published_text_bytes)
        give(follower, &(struct event){.type = EVENT_TEXT_PARTIAL, .data = data});
}

static void read_page(struct transaction *transaction, void *data)
{
    struct follower *follower = data;
    struct event_filter filter = {
        .after_seq = follower->options.after_seq, .max_count = PAGE_EVENTS, .max_bytes = PAGE_BYTES};
    conversations_get(transaction, follower->conversation->id, &follower->row);
    follower->page = conversations_events(transaction, follower->conversation->id, filter);
}

static void read_more(struct follower *follower);

static void give_page(struct follower *follower, struct arena *arena)
{
    if (!follower->is_open)
        follower->options.on_open(follower->options.user);
    follower->is_open = true;
    LIST_EACH (row, follower->page.list) {
        struct event event = event_from_row(arena, row);
        give(follower, &event);
    }
    if (follower->state == PAUSED)
        return;
    if (follower->page.has_more || follower->missed_events) {
        read_more(follower);
    } else if (follower->row.is_ended) {
        close_follower(follower, NULL);
    } else {
        follower->state = LIVE;
        catch_up_with_turn(follower, arena);
    }
}

static void on_page(void *data, struct error *error)
{
    struct follower *follower = data;
    struct arena *arena = follower->read.arena;
    follower->state = GIVING;
    if (follower->is_stopped)
        follower_stop(follower);
    else if (error)
        close_follower(follower, follower->is_open && error->code == ERROR_NOT_FOUND ? NULL : error);
    else
        give_page(follower, arena);
    arena_free(arena);
}

static void read_more(struct follower *follower)
{
    if (follower->is_stopped)
        return;
    follower->state = READING;
    follower->missed_events = false;
    follower->read = (struct store_job){.arena = arena_new(), .run = read_page, .done = on_page, .user = follower};
    store_read(follower->conversation->dialog->runtime->store, &follower->read);
}

void follower_pause(struct follower *follower)
{
    follower->state = PAUSED;
}

void follower_resume(struct follower *follower)
{
    read_more(follower);
}

static void watch(struct transaction *transaction, void *follower)
{
    conversations_watch(transaction, ((struct follower *)follower)->conversation->id);
}

static void on_watched(void *data, struct error *error)
{
    struct follower *follower = data;
    if (error || follower->is_stopped) {
        on_page(follower, error);
        return;
    }
    arena_free(follower->read.arena);
    read_more(follower);
}

struct follower *dialog_follow(struct dialog *dialog, const struct follower_options *options)
{
    struct follower *follower = memory_zeroed(sizeof *follower);
    follower->options = *options;
    follower->conversation = conversation_open(dialog, options->conversation_id);
    TAILQ_INSERT_TAIL(&follower->conversation->followers, follower, link);
    if (store_is_shared(dialog->runtime->store)) {
        follower->read = (struct store_job){arena_new(), watch, on_watched, follower, .is_concurrent = true};
        store_write(dialog->runtime->store, &follower->read);
    } else {
        read_more(follower);
    }
    return follower;
}

void followers_refresh(struct conversation *conversation, int64_t last_seq)
{
    struct follower *follower;
    TAILQ_FOREACH (follower, &conversation->followers, link) {
        if (follower->state != LIVE) {
            follower->missed_events = true;
        } else if (follower->options.after_seq < last_seq) {
            read_more(follower);
        }
    }
}

void followers_publish(struct conversation *conversation, const struct event *event)
{
    struct follower *follower;
    TAILQ_FOREACH (follower, &conversation->followers, link) {
        if (follower->state != LIVE) {
            follower->missed_events |= event->seq != 0;
            continue;
        }
        give(follower, event);
        if (conversation->turn->row.is_ended && event->seq == conversation->turn->row.last_seq)
            close_follower(follower, NULL);
    }
}

void followers_close(struct conversation *conversation)
{
    struct follower *follower;
    TAILQ_FOREACH (follower, &conversation->followers, link)
        close_follower(follower, NULL);
}
