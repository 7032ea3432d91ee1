/* An OpenAPI or Swagger document while it is imported. Nothing that a function keeps may point into it. */
#pragma once
#include "base/map.h"
#include "base/yaml.h"

enum { DOCUMENT_MAX_BYTES = 64 * 1024 * 1024 };

struct document {
    struct arena *arena;
    const char *name; /* for messages */
    const char *url;  /* NULL unless it was fetched */
    struct slice text;
    const json *root;
    bool is_swagger;

    struct map *targets, *expansions; /* by reference */
    struct map *misses;               /* references that point at nothing */
    struct yaml_lines *lines;
    size_t effort, offered_bytes; /* spent on its schemas so far */
};

/* Parses text, unless root is set, and checks the version. Errors are located. */
[[nodiscard]] struct error *document_open(struct document *document);

/* What one reference points at. Only the document itself is looked in. */
[[nodiscard]] struct error *document_target(struct document *document, const char *reference, const json **out);

/* The same where a miss is no fault, and so must cost nothing when it is met again. Takes and may give NULL. */
const json *document_find(struct document *document, const char *reference);

/* Follows references until *value is none. Keys beside a reference win. */
[[nodiscard]] struct error *document_resolve(struct document *document, const json **value);

/* One error that starts with the file, the line and the pointer. */
struct error *document_fault(struct document *document, const char *pointer, const char *message);

/* Prose without its HTML tags, shortened. NULL where nothing is left. */
const char *document_prose(struct arena *arena, const json *text, size_t max_bytes);
