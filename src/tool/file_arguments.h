/*
 * Arguments that are attachments. A caller names one by its id, where the schema says format: attachment, or binary as
 * OpenAPI does; the kind of tool gets {filename, content_type, size, base64} in its place.
 */
#pragma once
#include "store/store.h"
#include "tool/kind.h"

/* Zero it and set the fields above the line. */
struct file_arguments {
    struct tool_call *call;
    void (*on_loaded)(void *user);
    void *user;

    json *files; /* by id */
    struct error *error;
    struct store_job job;
};

/* False if the arguments name no file. Otherwise the call's arena is a worker's until on_loaded runs. */
bool file_arguments_load(struct file_arguments *loading, const json *arguments);

/* Replaces the call's arguments with a copy that has the files in it, if there are any. */
[[nodiscard]] struct error *file_arguments_fill(const struct file_arguments *loading);

/* The arguments as the user is asked about them: with each file's name, since its id tells them nothing. */
const json *file_arguments_by_name(const struct file_arguments *loading, const json *arguments);
