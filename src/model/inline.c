#include "model/inline.h"

#include "base/percent.h"

enum { MAX_DEPTH = 24, SPARE_BYTES = 64 * 1024 };

struct inlining {
    struct arena *arena;
    const json *root;
    bool is_deep;
    unsigned max_depth;
    size_t max_bytes, bytes;
    bool has_deeper;
};

/* The references that are being written out, innermost first. */
struct trail {
    const json *target;
    const struct trail *outer;
    unsigned depth;
};

static json *expand(struct inlining *inlining, const json *source, const struct trail *trail);

static json *follow(struct inlining *inlining, const char *reference, const struct trail *trail)
{
    struct arena *arena = inlining->arena;
    const json *target = text_starts_with(reference, "#")
                             ? json_pointer(inlining->root, percent_decode(arena, slice_of(reference + 1), false))
                             : NULL;
    const struct trail longer = {target, trail, trail->depth + 1};
    bool may_follow = target && inlining->bytes <= inlining->max_bytes;
    for (const struct trail *step = trail; step; step = step->outer)
        may_follow = may_follow && step->target != target;
    if (may_follow && longer.depth <= inlining->max_depth) {
        inlining->bytes += json_written_bytes(target);
        return expand(inlining, target, &longer);
    }
    inlining->has_deeper |= may_follow;
    json *stub = json_new_object(arena);
    if (!json_set(arena, stub, "type", json_get(target, "type")) && target)
        json_set_text(arena, stub, "type", "object");
    return stub;
}

static json *expand(struct inlining *inlining, const json *source, const struct trail *trail)
{
    static const struct {
        const char *name;
        bool is_deep;
    } keywords[] = {{"allOf"},
                    {"anyOf"},
                    {"oneOf"},
                    {"items", true},
                    {"prefixItems", true},
                    {"properties", true},
                    {"additionalProperties", true}};
    struct arena *arena = inlining->arena;
    json *schema = json_copy(arena, source);
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        json *value = json_get(schema, keywords[i].name);
        if (!json_count(value) || (keywords[i].is_deep && !inlining->is_deep))
            continue;
        bool holds_several = json_is_array(value) || text_equal(keywords[i].name, "properties");
        json_replace(value, holds_several ? json_copy(arena, value) : expand(inlining, value, trail));
        JSON_EACH (member, holds_several ? value : NULL)
            json_replace(member.value, expand(inlining, member.value, trail));
    }
    if (json_get(schema, "$ref"))
        json_set(arena, schema, "$ref", follow(inlining, json_get_text(schema, "$ref"), trail));
    return schema;
}

/* One level deeper each time while it fits, so that one huge parameter cannot use up the room of the others. */
const json *inline_references(struct arena *arena, const json *root, bool is_deep)
{
    size_t max_bytes = (2 * json_written_bytes(root)) + SPARE_BYTES;
    const json *fitting = NULL;
    for (unsigned depth = 0; depth <= MAX_DEPTH; depth++) {
        struct inlining inlining = {arena, root, is_deep, depth, max_bytes};
        const json *expanded = expand(&inlining, root, &(struct trail){root});
        if (inlining.bytes > max_bytes)
            break;
        fitting = expanded;
        if (!inlining.has_deeper)
            break;
    }
    return fitting;
}
