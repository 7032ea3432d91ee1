#include "scenario/pattern/match.h"

/* Patterns that take no text can be shared so often that their tree, written out, would be exponential. */
enum { MAX_STEPS = 20000 };

struct builder {
    struct message *message;
    size_t steps;
};

static json *make_node(struct builder *builder, const struct trail *whole, const char *tag, const char *name);

static void add_captures(struct builder *builder, json *node, json *children, const struct trail *trail)
{
    struct message *message = builder->message;
    LIST(const struct trail *) steps = {0};
    for (; trail && builder->steps++ < MAX_STEPS; trail = trail->before)
        LIST_PUSH(message->arena, steps, trail);
    for (size_t i = steps.count; i-- > 0;) {
        const struct trail *step = steps.items[i];
        if (step->value)
            json_set(message->arena, node, "value", step->value);
        else if (!step->capture)
            add_captures(builder, node, children, step->inner);
        else
            json_push(message->arena, children, make_node(builder, step, step->capture->tag, step->capture->name));
    }
}

static json *make_node(struct builder *builder, const struct trail *whole, const char *tag, const char *name)
{
    struct message *message = builder->message;
    struct arena *arena = message->arena;
    json *node = json_new_object(arena);
    json_set_text(arena, node, "tag", tag);
    json_set_text(arena, node, "pattern", name);
    json_set_text(arena, node, "text", slice_copy(arena, message_span(message, whole->start, whole->end)));
    json *words = json_set_array(arena, node, "words");
    for (size_t i = whole->start; i < whole->end; i++)
        if (!message->tokens.items[i].is_punctuation)
            json_push(arena, words, json_new_slice(arena, message->tokens.items[i].word));
    json_set_integer(arena, node, "startPos", whole->start);
    json_set_integer(arena, node, "endPos", (int64_t)whole->end - 1);
    add_captures(builder, node, json_set_array(arena, node, "children"), whole->inner);
    return node;
}

json *match_tree(struct message *message, const struct trail *trail)
{
    return make_node(&(struct builder){message}, &(struct trail){.inner = trail, .end = message->tokens.count}, "root",
                     "root");
}
