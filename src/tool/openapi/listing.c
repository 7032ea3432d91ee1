#include "tool/openapi/listing.h"

#include "tool/names.h"

#include <ctype.h>
#include <string.h>

static void list_path(struct document *document, struct listing *listing, const char *path, const json *item)
{
    static const char methods[] = " get put post delete options head patch trace query ";
    struct arena *arena = document->arena;
    const char *pointer = pointer_join(arena, "/paths", path);
    struct error *error = document_resolve(document, &item);
    if (error || (!json_is_object(item) && !json_is_nothing(item))) {
        LIST_PUSH(arena, listing->list,
                  (struct listed_operation){.path = path,
                                            .pointer = pointer,
                                            .fault = error ? error->message : "a path must map methods to operations"});
        return;
    }
    JSON_EACH (member, item)
        if (!strchr(member.key, ' ') && strcasestr(methods, text_format(arena, " %s ", member.key)))
            LIST_PUSH(arena, listing->list,
                      (struct listed_operation){NULL, text_in_case(arena, slice_of(member.key), toupper), path,
                                                pointer_join(arena, pointer, member.key), member.value, item});
    JSON_EACH (member, json_get(item, "additionalOperations"))
        if (member.key)
            LIST_PUSH(arena, listing->list,
                      (struct listed_operation){
                          NULL, member.key, path,
                          pointer_join(arena, pointer_join(arena, pointer, "additionalOperations"), member.key),
                          member.value, item});
}

static const char *written_id(const struct listed_operation *operation)
{
    const char *id = json_get_text(operation->source, "operationId");
    return id && *id ? id : NULL;
}

struct rivals {
    size_t count, written_so;
};

/* Operations that want one name all get a digest, so that no name depends on the order in the document. */
static void name_operations(struct arena *arena, struct listing *listing, size_t max_bytes)
{
    struct map *wanted = map_new(arena);
    LIST_EACH (operation, listing->list) {
        if (operation->fault)
            continue;
        const char *id = written_id(operation);
        operation->name =
            name_from(arena,
                      id ? id
                         : text_format(arena, "%s %s", text_in_case(arena, slice_of(operation->method), tolower),
                                       operation->path),
                      max_bytes);
        struct rivals *rivals = map_get(wanted, operation->name);
        if (!rivals)
            map_put(wanted, operation->name, rivals = ARENA_NEW(arena, struct rivals));
        rivals->count++;
        rivals->written_so += text_equal(id, operation->name);
    }
    LIST_EACH (operation, listing->list) {
        const struct rivals *rivals = map_get(wanted, operation->name);
        bool has_best_claim = rivals && rivals->written_so == 1 && text_equal(written_id(operation), operation->name);
        if (rivals && rivals->count > 1 && !has_best_claim)
            operation->name = name_with_digest(arena, operation->name, operation->pointer, max_bytes);
    }
}

struct listing listing_make(struct document *document, size_t max_name_bytes)
{
    struct listing listing = {0};
    JSON_EACH (path, json_get(document->root, "paths"))
        if (!text_starts_with(path.key, "x-"))
            list_path(document, &listing, path.key, path.value);
    name_operations(document->arena, &listing, max_name_bytes);
    return listing;
}
