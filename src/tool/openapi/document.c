#include "tool/openapi/document.h"

#include "base/percent.h"

#include <ctype.h>
#include <string.h>

enum { MAX_CHAIN = 64 };

static struct error *fault_on_line(const struct document *document, unsigned line, const char *message)
{
    const char *place = line ? text_format(document->arena, ", line %u", line) : "";
    return error_new(document->arena, ERROR_INVALID, "%s%s: %s", document->name, place, message);
}

struct error *document_fault(struct document *document, const char *pointer, const char *message)
{
    struct arena *arena = document->arena;
    /* Lines cost time and memory, so only a document with a fault is read for them. JSON is YAML too. */
    if (document->text.length && !document->lines && yaml_parse(arena, document->text, &(json *){0}, &document->lines))
        document->text.length = 0;
    return fault_on_line(document, document->text.length ? yaml_line(document->lines, pointer) : 0,
                         text_format(arena, "%s (at %s)", message, pointer));
}

static struct error *parse(struct document *document)
{
    const char *start = document->text.data + strspn(document->text.data, "\xEF\xBB\xBF \t\r\n");
    if (*start == '<')
        return fault_on_line(document, 0,
                             "this is a web page or XML; give the JSON or YAML behind it, such as /openapi.json");
    json *root = NULL;
    struct error *not_json = *start == '{' ? json_parse(document->arena, document->text, JSON_LENIENT, &root) : NULL;
    struct error *error = root ? NULL : yaml_parse(document->arena, document->text, &root, NULL);
    document->root = root;
    if (error && not_json)
        return fault_on_line(document, 0, not_json->message);
    return error ? fault_on_line(document, error->line, error->message) : NULL;
}

struct error *document_open(struct document *document)
{
    struct arena *arena = document->arena;
    document->targets = map_new(arena);
    document->misses = map_new(arena);
    document->expansions = map_new(arena);
    struct error *error = document->root ? NULL : parse(document);
    if (error)
        return error;
    const char *key = json_get(document->root, "openapi") ? "openapi" : "swagger";
    if (!json_get(document->root, key))
        return fault_on_line(document, 0, "this is no OpenAPI document: it has neither \"openapi\" nor \"swagger\"");
    struct slice version = json_to_text(arena, json_get(document->root, key));
    document->is_swagger = *version.data == '2';
    if (*version.data != '2' && *version.data != '3')
        return document_fault(document, pointer_join(arena, "", key),
                              text_format(arena, "the version is \"%s\"; OpenAPI 3 and Swagger 2.0 can be read",
                                          text_excerpt(arena, version, 20)));
    const json *paths = json_get(document->root, "paths");
    if (!json_is_object(paths) || !json_count(paths))
        return document_fault(document, "/paths", "\"paths\" must map at least one path to its operations");
    return NULL;
}

struct error *document_target(struct document *document, const char *reference, const json **out)
{
    struct arena *arena = document->arena;
    if ((*out = map_get(document->targets, reference)))
        return NULL;
    const char *shown = text_excerpt(arena, slice_of(reference), 200);
    if (*reference != '#')
        return error_new(arena, ERROR_INVALID,
                         "$ref \"%s\" is outside the document, and nothing is fetched; bundle the files into one",
                         shown);
    if (!(*out = json_pointer(document->root, percent_decode(arena, slice_of(reference + 1), false))))
        return error_new(arena, ERROR_INVALID, "$ref \"%s\" points at nothing", shown);
    map_put(document->targets, text_copy(arena, reference), (void *)*out);
    return NULL;
}

const json *document_find(struct document *document, const char *reference)
{
    const json *target = NULL;
    if (reference && !map_get(document->misses, reference) && document_target(document, reference, &target))
        map_put(document->misses, text_copy(document->arena, reference), document);
    return target;
}

struct error *document_resolve(struct document *document, const json **value)
{
    const char *reference;
    for (unsigned steps = 0; (reference = json_get_text(*value, "$ref")); steps++) {
        if (steps == MAX_CHAIN)
            return error_new(document->arena, ERROR_INVALID,
                             "$ref \"%s\" is in a cycle of references, or a chain of over %d, that describes nothing",
                             reference, MAX_CHAIN);
        const json *holder = *value;
        struct error *error = document_target(document, reference, value);
        if (error)
            return error;
        if (json_count(holder) == 1 || !json_is_object(*value))
            continue;
        json *merged = json_copy(document->arena, *value);
        JSON_EACH (member, holder)
            if (!text_equal(member.key, "$ref"))
                json_set(document->arena, merged, member.key, member.value);
        *value = merged;
    }
    return NULL;
}

/* Only the tags of prose: "Bearer <token>" must stay. */
static size_t tag_length(const char *text, bool *breaks_line)
{
    static const char blocks[] = " p br li ul ol div h1 h2 h3 h4 ", spans[] = " a b i em strong code span ";
    const char *name = text + 1 + (text[1] == '/');
    size_t length = 0;
    char word[10] = " ";
    for (; length < sizeof word - 3 && isalnum((unsigned char)name[length]); length++)
        word[length + 1] = name[length];
    word[length + 1] = ' ';
    *breaks_line = strstr(blocks, word);
    if (!length || !strchr(" />", name[length]) || (!*breaks_line && !strstr(spans, word)))
        return 0;
    const char *end = strpbrk(name, "<>");
    return end && *end == '>' ? end + 1 - text : 0;
}

const char *document_prose(struct arena *arena, const json *text, size_t max_bytes)
{
    const char *rest = json_text(text);
    if (!rest || !max_bytes)
        return NULL;
    struct buffer prose = {.arena = arena};
    while (*rest && prose.length <= max_bytes) {
        bool breaks_line = false;
        size_t length = *rest == '<' ? tag_length(rest, &breaks_line) : 0;
        if (!length) {
            length = 1 + strcspn(rest + 1, "<");
            buffer_add(&prose, (struct slice){rest, length > max_bytes + 4 ? max_bytes + 4 : length});
        } else if (breaks_line && prose.length && prose.data[prose.length - 1] != '\n') {
            buffer_add_byte(&prose, '\n');
        }
        rest += length;
    }
    struct slice whole = slice_trim(buffer_slice(&prose)), kept = text_shorten(whole, max_bytes);
    if (kept.length < whole.length)
        return text_format(arena, "%.*s…", (int)kept.length, kept.data);
    return kept.length ? slice_copy(arena, kept) : NULL;
}
