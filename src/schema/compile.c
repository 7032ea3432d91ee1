#include "base/map.h"
#include "base/percent.h"
#include "schema/node.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <uriparser/Uri.h>

const char *const schema_type_names[] = {
    [JSON_NULL] = "null",   [JSON_BOOLEAN] = "boolean", [JSON_NUMBER] = "number",  [JSON_STRING] = "string",
    [JSON_ARRAY] = "array", [JSON_OBJECT] = "object",   [TYPE_INTEGER] = "integer"};

static const char root_uri[] = "schema://root/";

struct compiler {
    struct arena *arena;
    struct arena *scratch;
    struct schema_options options;
    struct map by_uri;    /* "base" and "base#anchor" */
    struct map by_source; /* a source's address, as text; filled only when a reference needs it */
    LIST(struct schema *) nodes;
    size_t indexed_nodes, error_count;
    struct error *errors;
};

enum shape { ANY, NUMBER, COUNT, NAMES, ARRAY, SCHEMA, SCHEMA_LIST, SCHEMA_MAP, PATTERN_MAP, SPECIAL };

#define AT(field) offsetof(struct schema, field)
static const struct keyword {
    const char *name;
    enum shape shape;
    size_t offset;
} keywords[] = {
    {"type", SPECIAL},
    {"description", SPECIAL},
    {"properties", SCHEMA_MAP, AT(properties)},
    {"required", NAMES, AT(required)},
    {"enum", ARRAY, AT(allowed_values)},
    {"items", SPECIAL},
    {"format", SPECIAL},
    {"pattern", SPECIAL},
    {"default", SPECIAL},
    {"const", ANY, AT(constant)},
    {"minimum", NUMBER, AT(minimum)},
    {"maximum", NUMBER, AT(maximum)},
    {"exclusiveMinimum", NUMBER, AT(exclusive_minimum)},
    {"exclusiveMaximum", NUMBER, AT(exclusive_maximum)},
    {"multipleOf", NUMBER, AT(multiple_of)},
    {"minLength", COUNT, AT(min_length)},
    {"maxLength", COUNT, AT(max_length)},
    {"minItems", COUNT, AT(min_items)},
    {"maxItems", COUNT, AT(max_items)},
    {"minContains", COUNT, AT(min_contains)},
    {"maxContains", COUNT, AT(max_contains)},
    {"minProperties", COUNT, AT(min_properties)},
    {"maxProperties", COUNT, AT(max_properties)},
    {"uniqueItems", SPECIAL},
    {"prefixItems", SCHEMA_LIST, AT(prefix_items)},
    {"additionalItems", SCHEMA, AT(additional_items)},
    {"contains", SCHEMA, AT(contains)},
    {"unevaluatedItems", SCHEMA, AT(unevaluated_items)},
    {"patternProperties", PATTERN_MAP, AT(pattern_properties)},
    {"additionalProperties", SCHEMA, AT(additional_properties)},
    {"propertyNames", SCHEMA, AT(property_names)},
    {"unevaluatedProperties", SCHEMA, AT(unevaluated_properties)},
    {"dependentRequired", ANY, AT(dependent_required)},
    {"dependentSchemas", SCHEMA_MAP, AT(dependent_schemas)},
    {"dependencies", SPECIAL},
    {"allOf", SCHEMA_LIST, AT(all_of)},
    {"anyOf", SCHEMA_LIST, AT(any_of)},
    {"oneOf", SCHEMA_LIST, AT(one_of)},
    {"not", SCHEMA, AT(negated)},
    {"if", SCHEMA, AT(condition)},
    {"then", SCHEMA, AT(if_true)},
    {"else", SCHEMA, AT(if_false)},
    {"$defs", SPECIAL},
    {"definitions", SPECIAL},
    {"$ref", SPECIAL},
    {"$id", SPECIAL},
};

static void fault(struct compiler *compiler, const char *pointer, const char *message)
{
    if (compiler->error_count++ < SCHEMA_MAX_ERRORS)
        error_append(&compiler->errors,
                     error_under(compiler->arena, error_new(compiler->arena, ERROR_INVALID, "%s", message), pointer));
}

/* NULL when reference is not a URI. */
static char *resolve_uri(struct arena *arena, const char *base, const char *reference)
{
    if (*reference == '#')
        return text_format(arena, "%s%s", base, reference);
    UriUriA parsed_base = {0}, parsed = {0}, resolved = {0};
    char *text = NULL;
    int length;
    if (!uriParseSingleUriA(&parsed_base, base, NULL) && !uriParseSingleUriA(&parsed, reference, NULL) &&
        !uriAddBaseUriA(&resolved, &parsed, &parsed_base) && !uriToStringCharsRequiredA(&resolved, &length)) {
        text = arena_alloc(arena, length + 1);
        uriToStringA(text, &resolved, length + 1, NULL);
    }
    uriFreeUriMembersA(&parsed_base);
    uriFreeUriMembersA(&parsed);
    uriFreeUriMembersA(&resolved);
    return text;
}

static void register_names(struct compiler *compiler, struct schema *node)
{
    const char *id = json_get_text(node->source, "$id");
    char *uri = id ? resolve_uri(compiler->scratch, node->base_uri, id) : NULL;
    if (uri) {
        struct slice base = {uri, strcspn(uri, "#")};
        if (strlen(uri) > base.length + 1)
            map_put(&compiler->by_uri, uri, node);
        if (*id != '#') {
            node->base_uri = slice_copy(compiler->scratch, base);
            map_put(&compiler->by_uri, node->base_uri, node);
        }
    }
    const char *anchors[] = {json_get_text(node->source, "$anchor"), json_get_text(node->source, "$dynamicAnchor")};
    for (size_t i = 0; i < COUNT_OF(anchors); i++)
        if (anchors[i])
            map_put(&compiler->by_uri, text_format(compiler->scratch, "%s#%s", node->base_uri, anchors[i]), node);
}

static struct schema *compile_node(struct compiler *compiler, const json *source, const char *base_uri,
                                   const char *pointer);

/* One keyword of one schema. */
struct site {
    struct schema *node;
    const json *value;
    const char *pointer;
};

static struct schema_list compile_list(struct compiler *compiler, struct site site)
{
    if (!json_is_array(site.value) || !json_count(site.value)) {
        fault(compiler, site.pointer, "must be a list of one or more schemas");
        return (struct schema_list){0};
    }
    struct schema_list list = {ARENA_ARRAY(compiler->arena, const struct schema *, json_count(site.value))};
    JSON_EACH (item, site.value)
        list.items[list.count++] = compile_node(compiler, item.value, site.node->base_uri,
                                                text_format(compiler->scratch, "%s/%zu", site.pointer, item.index));
    return list;
}

static int compare_names(const void *left, const void *right)
{
    struct slice a = ((const struct named_schema *)left)->name, b = ((const struct named_schema *)right)->name;
    int order = memcmp(a.data, b.data, MIN(a.length, b.length));
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

const struct schema *schema_property(const struct schema *schema, struct slice name)
{
    if (!schema->properties.count)
        return NULL;
    const struct named_schema *found = bsearch(&(struct named_schema){.name = name}, schema->properties.items,
                                               schema->properties.count, sizeof *found, compare_names);
    return found ? found->schema : NULL;
}

static const struct regex *compile_pattern(struct compiler *compiler, struct slice pattern, const char *pointer)
{
    const struct regex *regex = NULL;
    struct error *error = regex_compile(compiler->arena, pattern, &regex);
    if (error)
        fault(compiler, pointer, error->message);
    return regex;
}

/* SPECIAL is draft 7's "dependencies", whose lists of names are no schemas. */
static struct named_schemas compile_map(struct compiler *compiler, struct site site, enum shape shape)
{
    if (!json_is_object(site.value)) {
        fault(compiler, site.pointer, "must map names to schemas, as in {order_id: {type: string}}");
        return (struct named_schemas){0};
    }
    struct named_schemas map = {ARENA_ARRAY(compiler->arena, struct named_schema, json_count(site.value))};
    JSON_EACH (member, site.value) {
        if (shape == SPECIAL && json_is_array(member.value))
            continue;
        const char *pointer = pointer_join(compiler->scratch, site.pointer, member.key);
        struct slice name = {member.key, member.key_length};
        map.items[map.count++] =
            (struct named_schema){.name = name,
                                  .pattern = shape == PATTERN_MAP ? compile_pattern(compiler, name, pointer) : NULL,
                                  .schema = compile_node(compiler, member.value, site.node->base_uri, pointer)};
    }
    qsort(map.items, map.count, sizeof *map.items, compare_names);
    return map;
}

static void compile_type(struct compiler *compiler, struct site site)
{
    if (json_is_array(site.value)) {
        JSON_EACH (item, site.value)
            compile_type(compiler, (struct site){site.node, item.value, site.pointer});
        return;
    }
    for (unsigned type = JSON_NULL; type <= TYPE_INTEGER; type++) {
        if (text_equal(json_text(site.value), schema_type_names[type])) {
            site.node->types |= 1U << type;
            return;
        }
    }
    fault(compiler, site.pointer,
          text_format(compiler->scratch,
                      "%s is not a type; use string, integer, number, boolean, array, object or \"null\"",
                      json_print(compiler->scratch, site.value).data));
}

static void compile_special(struct compiler *compiler, const char *keyword, struct site site)
{
    struct schema *node = site.node;
    if (text_equal(keyword, "type")) {
        compile_type(compiler, site);
    } else if (text_equal(keyword, "items")) {
        if (json_is_array(site.value))
            node->prefix_items = compile_list(compiler, site);
        else
            node->items = compile_node(compiler, site.value, node->base_uri, site.pointer);
    } else if (text_equal(keyword, "format")) {
        node->format = compiler->options.ignores_formats ? NULL : format_find(json_text(site.value));
    } else if (text_equal(keyword, "pattern")) {
        if (json_is_string(site.value))
            node->pattern = compile_pattern(compiler, json_slice(site.value), site.pointer);
        else
            fault(compiler, site.pointer, "must be a regular expression, in quotes");
    } else if (text_equal(keyword, "uniqueItems")) {
        node->unique_items = json_is_true(site.value);
    } else if (text_equal(keyword, "dependencies")) {
        node->dependent_required = site.value;
        node->dependent_schemas = compile_map(compiler, site, SPECIAL);
    } else if (text_equal(keyword, "$defs") || text_equal(keyword, "definitions")) {
        compile_map(compiler, site, SCHEMA_MAP);
    }
}

/* What is wrong with the value of a keyword that holds no schema, or NULL. */
static const char *check_plain(const struct keyword *keyword, const json *value)
{
    if (keyword->shape == NUMBER && !json_is_number(value))
        return "must be a number";
    if (keyword->offset == AT(multiple_of) && json_number(value) <= 0)
        return "must be greater than 0";
    if (keyword->shape == COUNT && (!json_is_integer(value) || json_number(value) < 0))
        return "must be a whole number, 0 or more";
    if (keyword->shape == ARRAY && !json_is_array(value))
        return "must be a list of values";
    if (keyword->shape != NAMES)
        return NULL;
    JSON_EACH (item, value)
        if (!json_is_string(item.value))
            return "must list the names of properties";
    return json_is_array(value) ? NULL : "must be a list of names beside \"properties\", as in required: [order_id]";
}

static void compile_keyword(struct compiler *compiler, const struct keyword *keyword, struct site site)
{
    void *field = (char *)site.node + keyword->offset;
    const char *problem = check_plain(keyword, site.value);
    if (problem)
        fault(compiler, site.pointer, problem);
    else if (keyword->shape == SPECIAL)
        compile_special(compiler, keyword->name, site);
    else if (keyword->shape == SCHEMA)
        *(const struct schema **)field = compile_node(compiler, site.value, site.node->base_uri, site.pointer);
    else if (keyword->shape == SCHEMA_LIST)
        *(struct schema_list *)field = compile_list(compiler, site);
    else if (keyword->shape == SCHEMA_MAP || keyword->shape == PATTERN_MAP)
        *(struct named_schemas *)field = compile_map(compiler, site, keyword->shape);
    else
        *(const json **)field = site.value;
}

static void advise_on_unknown(struct compiler *compiler, const struct schema *node, const char *key)
{
    struct suggestion suggestion = {.typed = key};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        suggestion_offer(&suggestion, keywords[i].name);
    if (!suggestion.best || suggestion.distance > 2)
        return;
    struct error *note = error_new(compiler->arena, ERROR_INVALID,
                                   "JSON Schema ignores the key \"%s\"; did you mean \"%s\"?", key, suggestion.best);
    note->pointer = pointer_join(compiler->arena, node->pointer, key);
    error_append(compiler->options.advice, note);
}

static struct schema *compile_node(struct compiler *compiler, const json *source, const char *base_uri,
                                   const char *pointer)
{
    struct schema *node = ARENA_NEW(compiler->arena, struct schema);
    *node = (struct schema){
        .source = source, .rejects_all = json_is_false(source), .base_uri = base_uri, .pointer = pointer};
    LIST_PUSH(compiler->scratch, compiler->nodes, node);
    if (!json_is_object(source) && json_type(source) != JSON_BOOLEAN)
        fault(compiler, pointer, "must be a schema, such as {type: string}");
    if (!json_is_object(source) || (compiler->options.is_draft_7 && json_get(source, "$ref")))
        return node;

    register_names(compiler, node);
    JSON_EACH (member, source) {
        const struct keyword *keyword = keywords;
        while (keyword < keywords + COUNT_OF(keywords) && !text_equal(keyword->name, member.key))
            keyword++;
        if (keyword < keywords + COUNT_OF(keywords))
            compile_keyword(compiler, keyword,
                            (struct site){node, member.value, pointer_join(compiler->scratch, pointer, member.key)});
        else if (compiler->options.advice)
            advise_on_unknown(compiler, node, member.key);
    }
    if (json_is_array(json_get(source, "items")))
        node->items = node->additional_items;
    return node;
}

static const char *address_of(struct compiler *compiler, const json *source)
{
    return text_format(compiler->scratch, "%p", (const void *)source);
}

/* A pointer may lead to a place that no keyword covers, which is then compiled. */
static const struct schema *follow_pointer(struct compiler *compiler, const struct schema *document,
                                           const char *pointer)
{
    const json *target = json_pointer(document->source, pointer);
    if (!target)
        return NULL;
    for (; compiler->indexed_nodes < compiler->nodes.count; compiler->indexed_nodes++) {
        struct schema *node = compiler->nodes.items[compiler->indexed_nodes];
        map_put(&compiler->by_source, address_of(compiler, node->source), node);
    }
    const struct schema *known = map_get(&compiler->by_source, address_of(compiler, target));
    return known ? known
                 : compile_node(compiler, target, document->base_uri,
                                text_format(compiler->scratch, "%s%s", document->pointer, pointer));
}

static void resolve_reference(struct compiler *compiler, struct schema *node)
{
    /* $dynamicRef is read as $ref, which it equals unless a schema from elsewhere extends this one. */
    const char *keyword = json_get(node->source, "$ref") ? "$ref" : "$dynamicRef";
    const json *reference = json_get(node->source, keyword);
    if (!reference)
        return;
    char *uri = json_is_string(reference) ? resolve_uri(compiler->scratch, node->base_uri, json_text(reference)) : NULL;
    if (uri && !(node->reference = map_get(&compiler->by_uri, uri))) {
        char *fragment = strchr(uri, '#');
        if (fragment)
            *fragment++ = '\0';
        const struct schema *document = map_get(&compiler->by_uri, uri);
        if (document)
            node->reference =
                follow_pointer(compiler, document, percent_decode(compiler->scratch, slice_of(fragment), false));
    }
    if (!node->reference)
        fault(compiler, pointer_join(compiler->scratch, node->pointer, keyword),
              text_format(compiler->scratch, "%s is not inside this schema, and nothing is fetched; put it under $defs",
                          json_print(compiler->scratch, reference).data));
}

/* Finds references that return to a schema without stepping into the value, which validation could never leave. */
static void find_loops(struct compiler *compiler, const struct schema *schema, unsigned depth)
{
    enum { MAX_CHAIN = 200 };
    struct schema *node = (struct schema *)schema;
    if (!node || node->loop_search == VISITED)
        return;
    if (node->loop_search == VISITING || depth > MAX_CHAIN) {
        fault(compiler, node->pointer,
              depth > MAX_CHAIN ? "references are chained more than 200 deep"
                                : "references lead from this schema back to itself without describing any value");
        return;
    }
    node->loop_search = VISITING;
    const struct schema *singles[] = {node->reference, node->negated, node->condition, node->if_true, node->if_false};
    for (size_t i = 0; i < COUNT_OF(singles); i++)
        find_loops(compiler, singles[i], depth + 1);
    const struct schema_list lists[] = {node->all_of, node->any_of, node->one_of};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        LIST_EACH (branch, lists[i])
            find_loops(compiler, *branch, depth + 1);
    LIST_EACH (dependent, node->dependent_schemas)
        find_loops(compiler, dependent->schema, depth + 1);
    node->loop_search = VISITED;
}

struct error *schema_compile(struct arena *arena, const json *source, const struct schema_options *options,
                             const struct schema **out)
{
    struct compiler compiler = {.arena = arena, .scratch = arena_new()};
    if (options)
        compiler.options = *options;
    const char *dialect = json_get_text(source, "$schema");
    if (dialect)
        compiler.options.is_draft_7 = strstr(dialect, "/draft-0") != NULL;

    struct schema *root = compile_node(&compiler, source, root_uri, "");
    map_put(&compiler.by_uri, root_uri, root);
    for (size_t i = 0; i < compiler.nodes.count; i++)
        resolve_reference(&compiler, compiler.nodes.items[i]);
    LIST_EACH (node, compiler.nodes)
        find_loops(&compiler, *node, 0);

    map_clear(&compiler.by_uri);
    map_clear(&compiler.by_source);
    arena_free(compiler.scratch);
    *out = compiler.errors ? NULL : root;
    return compiler.errors;
}

const struct schema *schema_compile_embedded(struct arena *arena, const json *source)
{
    const struct schema *schema;
    struct error *errors = schema_compile(arena, source, NULL, &schema);
    if (errors) {
        fprintf(stderr, "beseda: embedded schema: %s\n", error_describe(arena, errors));
        abort();
    }
    return schema;
}
