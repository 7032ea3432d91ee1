#include "model/declaration.h"

#include "base/token.h"
#include "model/api.h"
#include "model/lower.h"

#include <ctype.h>
#include <string.h>

enum { MAX_NAME_BYTES = 64, DIGEST_CHARACTERS = 6 };

/* The digest keeps "price>" apart from "price<", and needs no memory of which came first. */
static const char *with_digest(struct arena *arena, const char *start, const char *original)
{
    return text_format(arena, "%.*s_%.*s", MAX_NAME_BYTES - DIGEST_CHARACTERS - 1, start, DIGEST_CHARACTERS,
                       token_sha256(arena, slice_of(original)));
}

static const char *declared_name(struct arena *arena, const struct preset *preset, const char *name)
{
    bool is_legal = !preset->needs_leading_letter || isalpha((unsigned char)*name) || *name == '_';
    return is_legal ? name : with_digest(arena, text_format(arena, "_%s", name), name);
}

static const char *plain_key(struct arena *arena, const char *key)
{
    struct buffer plain = {.arena = arena};
    for (const char *byte = key; *byte; byte++)
        if (isalnum((unsigned char)*byte) || strchr("_.-", *byte))
            buffer_add_byte(&plain, *byte);
    bool is_legal = *key && plain.length == strlen(key) && plain.length <= MAX_NAME_BYTES;
    return is_legal ? key : with_digest(arena, buffer_text(&plain), key);
}

static const char *own_key(struct arena *arena, const json *own_keys, const char *key)
{
    const char *own = json_get_text(own_keys, key);
    return own ? text_copy(arena, own) : key;
}

/* A key that the schema does not name is data, and stays. */
static const char *declared_key(struct arena *arena, const json *own_keys, const char *key)
{
    const char *plain = plain_key(arena, key);
    return json_get(own_keys, plain) ? plain : key;
}

typedef const char *key_renaming(struct arena *arena, const json *own_keys, const char *key);

static json *rename_keys(struct arena *arena, const json *value, const json *own_keys, key_renaming *rename_key)
{
    json *renamed = json_is_object(value) ? json_new_object(arena) : json_copy(arena, value);
    if (json_is_array(value))
        JSON_EACH (item, renamed)
            json_replace(item.value, rename_keys(arena, item.value, own_keys, rename_key));
    JSON_EACH (member, json_is_object(value) ? value : NULL)
        json_add(arena, renamed, slice_of(rename_key(arena, own_keys, member.key)),
                 rename_keys(arena, member.value, own_keys, rename_key));
    return renamed;
}

static void rename_arguments(struct arena *arena, const json *own_keys, key_renaming *rename_key,
                             struct model_tool_call *call)
{
    const json *arguments = json_count(own_keys) ? json_parse_or_null(arena, slice_of(call->arguments)) : NULL;
    if (arguments)
        call->arguments = json_print(arena, rename_keys(arena, arguments, own_keys, rename_key)).data;
}

/* Changes the schema in place. A model that never sees "цена" needs it in the description. */
static void make_keys_plain(struct arena *arena, json *schema, json *own_keys)
{
    json *properties = json_get(schema, "properties"), *plain = json_new_object(arena);
    JSON_EACH (member, schema)
        if (member.value != properties)
            make_keys_plain(arena, member.value, own_keys);
    if (!json_is_object(properties))
        return;
    JSON_EACH (property, properties) {
        const char *key = plain_key(arena, property.key), *description = json_get_text(property.value, "description");
        make_keys_plain(arena, property.value, own_keys);
        if (key != property.key)
            json_set_text(arena, own_keys, key, property.key);
        if (key != property.key && json_is_object(property.value))
            json_set_text(
                arena, property.value, "description",
                text_format(arena, "%s%s%s", property.key, description ? ": " : "", description ? description : ""));
        json_add(arena, plain, slice_of(key), property.value);
    }
    json_replace(properties, plain);
    JSON_EACH (name, json_get(schema, "required"))
        if (json_is_string(name.value))
            json_replace(name.value, json_new_text(arena, plain_key(arena, json_text(name.value))));
}

const struct declaration *declaration_of(const struct model *model, struct signature *signature)
{
    const struct preset *preset = model->preset;
    for (const struct declaration *known = signature->declarations; known; known = known->next)
        if (known->preset == preset)
            return known;

    struct arena *arena = signature->arena, *scratch = arena_new();
    json *parameters = lower_parameters(scratch, signature->parameters, preset->dialect),
         *own_keys = json_new_object(scratch);
    if (preset->needs_plain_keys)
        make_keys_plain(scratch, parameters = json_clone(scratch, parameters), own_keys);
    struct signature declared = {declared_name(arena, preset, signature->name), signature->description, parameters};
    struct slice text = json_print(arena, preset->api->declare(scratch, &declared));
    struct declaration *declaration = ARENA_NEW(arena, struct declaration);
    *declaration = (struct declaration){preset,
                                        text,
                                        model_estimate_tokens(text),
                                        declared.name,
                                        signature->name,
                                        json_clone(arena, own_keys),
                                        signature->declarations};
    arena_free(scratch);
    return signature->declarations = declaration;
}

struct model_tool_call declaration_rename_call(struct arena *arena, const struct preset *preset,
                                               const struct renamings *renamings, struct model_tool_call call)
{
    LIST_EACH (declaration, renamings->list)
        if (text_equal((*declaration)->own_name, call.name))
            rename_arguments(arena, (*declaration)->own_keys, declared_key, &call);
    /* A model may have invented the name of a call, which was then refused but stays in the history. */
    char *name = text_copy(arena, call.name);
    for (char *byte = name; *byte; byte++)
        *byte = isalnum((unsigned char)*byte) || *byte == '-' ? *byte : (char)'_';
    call.name = declared_name(arena, preset, text_format(arena, "%.*s", MAX_NAME_BYTES, name));
    return call;
}

void declaration_restore_call(struct arena *arena, const struct declaration *declaration, struct model_tool_call *call)
{
    call->name = declaration->own_name;
    rename_arguments(arena, declaration->own_keys, own_key, call);
}

int64_t model_estimate_tool_tokens(const struct model *model, struct signature *tool)
{
    return declaration_of(model, tool)->tokens;
}
