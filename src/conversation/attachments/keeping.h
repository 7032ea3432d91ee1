/* Giving a conversation a file, and getting back the pictures that a model is shown. */
#pragma once
#include "conversation/attachments/attachment.h"
#include "conversation/turn.h"

enum { ATTACHMENTS_SHOWN_PICTURES = 10 };

struct kept_file {
    struct file_identity identity;
    size_t size;
    struct slice bytes; /* borrowed for the turn */
    const char *path;   /* or a file that does not change, which is read when the turn commits */
    const char *picture;
    const char *upload; /* the id of the upload that it was, if any */
};

/* NULL if the conversation has room for so many more. */
[[nodiscard]] struct error *attachments_check_count(struct turn *turn, size_t count);

/* Adds it to a message that has just been logged, and stores it with that. Returns its entry in the message. */
json *attachments_keep(struct turn *turn, json *message, const struct kept_file *file);

/* As attachments_keep, for a file of the project, in an assistant's message of its own. */
[[nodiscard]] struct error *attachments_send_project_file(struct turn *turn, const struct project_file *file,
                                                          json **message);

/* On the worker that loads the turn, once it has its tail. */
void attachments_load_pictures(struct transaction *transaction, struct turn *turn);

/* A JPEG in base64, or NULL. Only the newest images that users have sent have one. */
const char *attachments_picture(const struct turn *turn, const char *id);
