/* The files that a conversation owns: those of its messages, and uploads that wait for a message. */
#pragma once
#include "store/sql.h"

#define ATTACHMENT_ID_PREFIX "file_"

struct attachment_row {
    const char *conversation, *id, *name, *media_type;
    struct slice bytes;
    const char *picture; /* optional, and only for adding: what a model is shown of it */
};

/* In the transaction that appends its message. */
void attachments_add(struct transaction *transaction, const struct attachment_row *row);

/* Fails the transaction with ERROR_NOT_FOUND where there is none. */
struct attachment_row attachments_get(struct transaction *transaction, const char *conversation, const char *id);

/* NULL where it has none. */
const char *attachments_get_picture(struct transaction *transaction, const char *conversation, const char *id);

/* With its uploads. */
void attachments_erase_conversation(struct transaction *transaction, const char *conversation);

/* Keeps only the conversation's newest max_count uploads. Adds nothing if the conversation has been erased. */
void uploads_add(struct transaction *transaction, const struct attachment_row *row, int64_t max_count, int64_t now_ms);

/* Its id is NULL where there is none. */
struct attachment_row uploads_find(struct transaction *transaction, const char *conversation, const char *id);

void uploads_remove(struct transaction *transaction, const char *conversation, const char *id);
void uploads_prune(struct transaction *transaction, int64_t created_before);
