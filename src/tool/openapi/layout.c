#include "tool/openapi/layout.h"

#include "tool/names.h"
#include "tool/openapi/fields.h"
#include "tool/openapi/offer.h"

#include <string.h>

struct layout {
    struct draft *draft;
    struct arena *arena;
    const json *bind;
    json *schema, *properties, *required;
};

static json *described(struct arena *arena, const json *schema, const json *owner)
{
    json *source = json_new_object(arena);
    json_set(arena, source, "description", json_get(owner, "description"));
    json_push(arena, json_set_array(arena, source, "allOf"), schema);
    return source;
}

/* A body that is not built from fields is given as it is sent, whatever structure its schema describes. */
static const json *raw_schema(struct arena *arena, const char *media_type)
{
    json *schema = json_new_object(arena);
    bool is_text = text_starts_with(media_type, "text/") || (media_type && strstr(media_type, "xml"));
    json_set_text(arena, schema, "type", is_text ? "string" : "file");
    json_set_text(arena, schema, "description", media_type ? text_format(arena, "The body, as %s.", media_type) : NULL);
    return schema;
}

/* The body's comes last. */
static struct offer list_schemas(const struct draft *draft)
{
    struct arena *arena = draft->scratch;
    const struct body *body = &draft->operation->body;
    struct offer offer = {0};
    JSON_EACH (parameter, draft->parameters)
        LIST_PUSH(arena, offer.schemas,
                  (struct offered_schema){described(arena, json_get(parameter.value, "schema"), parameter.value)});
    const json *schema = json_get(draft->media, "schema");
    if (body->format == BODY_RAW && !text_equal(json_get_text(schema, "type"), "string"))
        schema = raw_schema(arena, body->media_type);
    if (body->format)
        LIST_PUSH(arena, offer.schemas,
                  (struct offered_schema){described(arena, schema, draft->request_body),
                                          .takes_files = body->format >= BODY_MULTIPART});
    return offer;
}

static struct error *add_field_slots(struct draft *draft, const struct fields *fields)
{
    JSON_EACH (field, fields->properties) {
        const json *encoding = json_get(json_get(draft->media, "encoding"), field.key);
        const char *types = json_get_text(encoding, "contentType");
        struct slot slot = {.name = text_copy(draft->arena, field.key),
                            .has_style = json_get(encoding, "style") || json_get(encoding, "explode") ||
                                         json_get(encoding, "allowReserved"),
                            .is_file = draft->operation->body.format == BODY_MULTIPART && offer_is_file(field.value),
                            .media_type = types && !strchr(types, '*')
                                              ? slice_copy(draft->arena, (struct slice){types, strcspn(types, ",\r\n")})
                                              : NULL};
        struct error *error = style_compile(draft->scratch, IN_BODY, encoding, &slot.style);
        if (error)
            return error_prefix(draft->scratch, error, "the field \"%s\"", field.key);
        LIST_PUSH(draft->arena, draft->operation->slots, slot);
    }
    return NULL;
}

/* The model gives neither of two that are bound, so those do not clash. */
static bool clashes(const struct layout *layout, const struct fields *fields)
{
    JSON_EACH (parameter, layout->draft->parameters) {
        const char *name = json_get_text(parameter.value, "name");
        if (json_get(fields->properties, name) && !json_get(layout->bind, name))
            return true;
    }
    return false;
}

/* A bound name fills every slot of that name. Then names that are fine as they are go before those that are made. */
static void name_arguments(const struct layout *layout)
{
    struct operation *operation = layout->draft->operation;
    struct map *taken = map_new(layout->arena);
    if (operation->body.is_whole)
        map_put(taken, "body", taken);
    LIST_EACH (slot, operation->slots) {
        bool is_inside_body = slot->style.location == IN_BODY && operation->body.is_whole;
        bool is_free = name_is_legal(slot->name, NAME_MAX_BYTES, true) && !map_get(taken, slot->name);
        if (json_get(layout->bind, slot->name) || (is_free && !is_inside_body)) {
            slot->argument = slot->name;
            map_put(taken, slot->name, taken);
        }
    }
    LIST_EACH (slot, operation->slots)
        if (!slot->argument && (slot->style.location != IN_BODY || !operation->body.is_whole))
            slot->argument = text_copy(layout->draft->arena, name_claim(layout->arena, taken, slot->name));
}

static void declare(const struct layout *layout, const char *argument, const json *schema, bool is_required)
{
    json_set(layout->arena, layout->properties, argument, schema);
    if (is_required)
        json_push(layout->arena, layout->required, json_new_text(layout->arena, argument));
}

/* Bound fields are declared beside the others even where the body is whole, which gives their values a type. */
static void declare_body(const struct layout *layout, const json *schema, const struct fields *fields, bool is_object)
{
    struct arena *arena = layout->arena;
    const struct operation *operation = layout->draft->operation;
    json *names = json_new_object(arena);
    bool hides_some = false;
    LIST_EACH (slot, operation->slots) {
        if (slot->style.location != IN_BODY)
            continue;
        if (slot->argument && json_get(layout->bind, slot->argument)) {
            declare(layout, slot->argument, json_get(fields->properties, slot->name), false);
            hides_some = true;
        } else {
            json_add(arena, names, slice_of(slot->name),
                     json_new_text(arena, slot->argument ? slot->argument : slot->name));
        }
    }
    if (!operation->body.is_whole) {
        fields_add_to(arena, fields, names, layout->schema);
        return;
    }
    /* As at the root, a field that nobody declared must not reach the backend. */
    json *whole = json_copy(arena, schema);
    if (is_object && (hides_some || !fields->others)) {
        static const char *const replaced[] = {"properties", "required", "anyOf", "allOf"};
        for (size_t i = 0; i < COUNT_OF(replaced); i++)
            json_remove(whole, replaced[i]);
        json_set_text(arena, whole, "type", "object");
        json_set_boolean(arena, whole, "additionalProperties", false);
        fields_add_to(arena, fields, names, whole);
    }
    declare(layout, "body", whole, json_is_true(json_get(layout->draft->request_body, "required")));
}

struct error *layout_arguments(struct draft *draft, const json **out)
{
    struct arena *arena = draft->scratch;
    struct body *body = &draft->operation->body;
    struct offer offer = list_schemas(draft);
    struct error *error = offer_make(arena, draft->document, &offer);
    if (error)
        return error;
    struct layout layout = {draft, arena, json_get(draft->config, "bind"), json_new_object(arena)};
    json_set_text(arena, layout.schema, "type", "object");
    layout.properties = json_set_object(arena, layout.schema, "properties");
    layout.required = json_set_array(arena, layout.schema, "required");

    json *body_schema = body->format ? offer.schemas.items[offer.schemas.count - 1].schema : NULL;
    if ((body->format == BODY_FORM || body->format == BODY_MULTIPART) && !json_get(draft->media, "schema"))
        json_set_text(arena, body_schema, "type", "object");
    struct fields fields;
    bool is_object = fields_find(arena, body->format == BODY_RAW ? NULL : body_schema, &fields);
    body->is_whole = body->format && (!is_object || clashes(&layout, &fields));
    body->is_open = !body->is_whole && fields.others;
    if ((error = add_field_slots(draft, &fields)))
        return error;
    name_arguments(&layout);
    JSON_EACH (parameter, draft->parameters) {
        const struct slot *slot = &draft->operation->slots.items[parameter.index];
        declare(&layout, slot->argument, offer.schemas.items[parameter.index].schema,
                slot->style.location == IN_PATH || json_is_true(json_get(parameter.value, "required")));
    }
    if (body->format)
        declare_body(&layout, body_schema, &fields, is_object);
    if (!json_count(layout.required))
        json_remove(layout.schema, "required");
    if (json_count(offer.definitions))
        json_set(arena, layout.schema, "$defs", offer.definitions);
    *out = json_clone(draft->arena, layout.schema);
    return NULL;
}
