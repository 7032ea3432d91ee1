/* A chat is in memory only while it has updates that are not done with. Private to chat.c and chat_input.c. */
#pragma once
#include "channel/service.h"
#include "conversation/attachments/attachment.h"

enum update_type {
    UPDATE_MESSAGE,
    UPDATE_START,
    UPDATE_PRESS,
    UPDATE_UNDELIVERED,
    UPDATE_UNANSWERED,
    UPDATE_OPERATOR,
    UPDATE_RESOLVED,
    UPDATE_IGNORED,
};

struct update {
    struct arena *arena;
    struct chat *chat;
    const char *id;
    int64_t received_at;
    json *data;
    enum update_type type;

    enum {
        UPDATE_NEW,      /* it has not been counted against its user's rate */
        UPDATE_ADMITTED, /* what must come before its own input, if anything, has not been done */
        UPDATE_PREPARED,
    } progress;
    bool is_submitted, is_taken;
    unsigned failures;
    struct dialog_input input;
    struct chat_row changed_chat; /* for a write that goes with the turn's */

    LIST(struct incoming_file) files; /* those that have been fetched so far */
    struct errand download;
    struct reply_rows notice;
    struct store_job job;
    TAILQ_ENTRY(update) link;
};

struct chat {
    struct arena *arena;
    struct chats *chats;
    struct channels *channels;
    const char *channel, *key, *map_key;
    TAILQ_HEAD(, update) updates;
    size_t update_count, submitted_count, file_bytes;

    struct chat_row row;
    bool is_known; /* row is as the store had it */
    bool is_busy;  /* with something that no other update may pass */
    struct store_job load;
    struct chat_row loaded;
    struct task next_step;
    struct timer pause, typing;
    bool is_paused, is_typing;
};

/* chat.c */

void chat_review(struct chat *chat);
void chat_pause(struct chat *chat, int64_t pause_ms);
void chat_show_typing(struct chat *chat);

/* NULL while it is turned off, has faults or is gone. Valid until the callback returns. */
const struct channel *chat_channel(const struct chat *chat);

/* For one that has been taken. */
void update_forget(struct update *update);

/* Takes one that has led to no message. words, if not NULL, are sent to the chat in the same transaction. */
void update_drop(struct update *update, const char *words);

/* chat_input.c */

/* Does the next thing for an update that has its files. False if those behind it must wait. */
bool update_submit(struct update *update, const struct channel *channel);

/* "telegram:42" */
const char *update_user(const struct update *update, const struct channel *channel);
const char *update_notice(const struct update *update, enum notice_words words);
