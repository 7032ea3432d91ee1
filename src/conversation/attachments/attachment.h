/*
 * A message is its text and its attachments. The event lists them as {id, name, kind, media_type, size, problem?,
 * transcribed?}; their bytes are rows that the conversation owns (store/rows/attachments.h).
 */
#pragma once
#include "base/json.h"

enum {
    ATTACHMENT_MAX_MB = 20,
    ATTACHMENT_MAX_BYTES = ATTACHMENT_MAX_MB * 1024 * 1024,
    ATTACHMENTS_PER_MESSAGE = 10,
    ATTACHMENTS_MAX_MESSAGE_MB = 50,
    ATTACHMENTS_PER_CONVERSATION = 500,
};

/* A file that comes with a message. */
struct incoming_file {
    const char *name, *media_type; /* as the sender claims; either may be NULL */
    struct slice bytes;
    const char *problem; /* in place of the bytes, why there are none: "it could not be downloaded" */
};

enum file_kind { FILE_OTHER, FILE_IMAGE, FILE_AUDIO, FILE_VIDEO, FILE_DOCUMENT };

struct file_identity {
    const char *name;       /* one line, with no folder */
    const char *media_type; /* static, and never one that a browser would run */
    enum file_kind kind;
};

/* By its first bytes. What the sender claims only chooses among the types that those allow. */
struct file_identity file_identify(struct arena *arena, const struct incoming_file *file);

/* {name, kind, media_type, size} */
json *file_describe(struct arena *arena, const struct file_identity *identity, size_t size);

/* For places that take only text: the message's, and a line such as [photo.jpg] for each file. */
struct slice message_plain_text(struct arena *arena, const json *message);

/* Whether it has a file that its text does not stand for, as a transcript does for a voice note. */
bool message_has_more_than_text(const json *message);
