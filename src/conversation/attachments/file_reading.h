/* What a model can be given of one file: a picture, a transcript or a document's text. Private to this folder. */
#pragma once
#include "conversation/attachments/attachment.h"
#include "conversation/turn.h"

/* One of the first three, unless there is a problem. A sound that was too long has a transcript and a problem. */
struct file_content {
    const char *picture, *transcript;
    struct slice text;
    const char *problem; /* in words that a guest may read */
};

struct file_reading_request {
    struct turn *turn;
    struct file_identity identity;
    struct slice bytes;
    size_t max_text_bytes;
    /* Runs once, later, unless it is cancelled. The content is in the turn's arena. */
    void (*on_done)(void *user, struct file_content content);
    void *user;
};

struct file_reading;

struct file_reading *file_reading_start(const struct file_reading_request *request);

/* No callback follows, and the turn and the bytes are free to go. */
void file_reading_cancel(struct file_reading *reading);
