/* The parts of a message's content that are files: image_url, input_audio and file. */
#pragma once
#include "conversation/attachments/attachment.h"

struct content_files {
    LIST(struct incoming_file) list;
};

/* A word for what the part is, such as "image", or NULL for text. */
const char *content_file_kind(const json *part);

/* What tells one such file from another, as the client wrote it. */
struct slice content_file_source(const json *part);

/* Errors point into content. */
[[nodiscard]] struct error *content_files_read(struct arena *arena, const json *content, struct content_files *out);
