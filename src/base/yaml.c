#include "base/yaml.h"

#include "base/map.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

struct position {
    const json *value;
    unsigned line;
};

struct yaml_lines {
    struct arena *arena;
    const json *root;
    LIST(struct position) positions;
};

struct anchor {
    const json *value;
    size_t values;
    unsigned height;
};

struct reader {
    struct arena *arena;
    struct slice text;
    yaml_parser_t parser;
    yaml_event_t event; /* the next one to be used */
    struct map anchors;
    size_t values, aliased_values;
    unsigned deepest;
    struct yaml_lines *lines;
};

static bool is_one_of(const char *text, const char *lower, const char *capital, const char *upper)
{
    return text_equal(text, lower) || text_equal(text, capital) || text_equal(text, upper);
}

/* A leading plus or zero keeps a value text, unlike in YAML 1.2: people write +79161234567 and 007 unquoted. */
static json *read_number(struct arena *arena, const char *text)
{
    static const char digits[] = "0123456789";
    const char *whole = text + (*text == '-');
    char *end;
    errno = 0;
    if (text[0] == '0' && (text[1] == 'x' || text[1] == 'o') && isxdigit((unsigned char)text[2])) {
        long long value = strtoll(text + 2, &end, text[1] == 'x' ? 16 : 8);
        return *end || errno ? NULL : json_new_integer(arena, value);
    }
    size_t whole_digits = strspn(whole, digits), fraction_digits = 0;
    const char *rest = whole + whole_digits;
    bool has_point = *rest == '.';
    if (has_point) {
        fraction_digits = strspn(rest + 1, digits);
        rest += 1 + fraction_digits;
    }
    if (*rest == 'e' || *rest == 'E') {
        const char *exponent = rest + 1 + (rest[1] == '+' || rest[1] == '-');
        rest = isdigit((unsigned char)*exponent) ? exponent + strspn(exponent, digits) : rest;
    }
    if (*rest || whole_digits + fraction_digits == 0 || (whole_digits > 1 && *whole == '0'))
        return NULL;
    if (whole_digits && (!has_point || fraction_digits))
        return json_new_digits(arena, text);
    /* JSON wants a digit on each side of the point. Through a double, ".2" would differ from "0.2". */
    const char *point = whole + whole_digits;
    return json_new_digits(arena, text_format(arena, "%.*s%s.%s%s", (int)(point - text), text, whole_digits ? "" : "0",
                                              fraction_digits ? "" : "0", point + 1));
}

/* NULL where the unquoted text is just a string. */
static json *read_plain(struct arena *arena, const char *text)
{
    if (!*text || text_equal(text, "~") || is_one_of(text, "null", "Null", "NULL"))
        return json_new_null(arena);
    if (is_one_of(text, "true", "True", "TRUE"))
        return json_new_boolean(arena, true);
    if (is_one_of(text, "false", "False", "FALSE"))
        return json_new_boolean(arena, false);
    return read_number(arena, text);
}

static struct error *fault_at(struct reader *reader, size_t zero_based_line, const char *message)
{
    struct error *error = error_new(reader->arena, ERROR_INVALID, "%s", message);
    error->line = zero_based_line + 1;
    return error;
}

static struct error *fault(struct reader *reader, const char *message)
{
    return fault_at(reader, reader->event.start_mark.line, message);
}

static bool holds(const struct reader *reader, const char *bytes)
{
    return memmem(reader->text.data, reader->text.length, bytes, strlen(bytes));
}

static const char *syntax_advice(const struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    /* Both come with text that was copied from a page or a chat. */
    if (holds(reader, ":\u00A0") || holds(reader, "\n\u00A0"))
        return "it has no-break spaces after a colon or in its indentation; replace them with plain ones";
    if (slice_equal(text_shorten(slice_trim(reader->text), 3), slice_of("```")))
        return "delete the lines of ``` around it";
    if (strstr(parser->problem, "tab character") || strstr(parser->problem, "cannot start any token"))
        return "indent with spaces, not tabs, and put text that starts with @, ` or % in quotes";
    if (strstr(parser->problem, "mapping values are not allowed"))
        return "put text that holds \": \" in quotes, and check the indentation";
    if (strstr(parser->problem, "unknown escape"))
        return "put text with backslashes in single quotes";
    return "check the indentation, quotes and brackets";
}

static struct error *advance(struct reader *reader)
{
    yaml_parser_t *parser = &reader->parser;
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(parser, &reader->event))
        return NULL;
    if (parser->error == YAML_READER_ERROR) {
        size_t line = 0;
        for (size_t i = 0; i < parser->problem_offset && i < reader->text.length; i++)
            line += reader->text.data[i] == '\n';
        return fault_at(reader, line, text_format(reader->arena, "%s; save the file as UTF-8 text", parser->problem));
    }
    const char *context = parser->context ? text_format(reader->arena, " %s that starts on line %zu", parser->context,
                                                        parser->context_mark.line + 1)
                                          : "";
    return fault_at(
        reader, parser->problem_mark.line,
        text_format(reader->arena, "not valid YAML: %s%s; %s", parser->problem, context, syntax_advice(reader)));
}

static struct slice scalar_text(struct reader *reader)
{
    struct slice text = {(const char *)reader->event.data.scalar.value, reader->event.data.scalar.length};
    return (struct slice){slice_copy(reader->arena, text), text.length};
}

static void note_line(struct reader *reader, const json *value, size_t zero_based_line)
{
    if (reader->lines)
        LIST_PUSH(reader->arena, reader->lines->positions, (struct position){value, zero_based_line + 1});
}

static struct error *read_value(struct reader *reader, unsigned depth, json **out);

static struct error *read_sequence(struct reader *reader, unsigned depth, json *array)
{
    struct error *error = advance(reader);
    while (!error && reader->event.type != YAML_SEQUENCE_END_EVENT) {
        size_t line = reader->event.start_mark.line;
        json *item = NULL;
        error = read_value(reader, depth + 1, &item);
        if (!error)
            note_line(reader, json_push(reader->arena, array, item), line);
    }
    return error;
}

static void merge_missing(struct reader *reader, json *object, struct map *keys, const json *from)
{
    JSON_EACH (member, from) {
        if (!member.key)
            merge_missing(reader, object, keys, member.value);
        else if (!map_put(keys, member.key, member.value))
            json_add(reader->arena, object, slice_of(member.key), member.value);
    }
}

static struct error *read_member(struct reader *reader, unsigned depth, json *object, struct map *keys, json **merged)
{
    if (reader->event.type != YAML_SCALAR_EVENT)
        return fault(reader, "a key must be plain text; put a value that starts with {{ in quotes");
    size_t line = reader->event.start_mark.line;
    struct slice key = scalar_text(reader);
    bool is_merge = text_equal(key.data, "<<") && reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (map_put(keys, key.data, object))
        return fault(reader, text_format(reader->arena, "the key \"%s\" is given twice; remove one", key.data));
    json *value = NULL;
    struct error *error = advance(reader);
    if (!error)
        error = read_value(reader, depth + 1, &value);
    if (!error && is_merge && !json_is_object(value) && !json_is_array(value))
        error = fault_at(reader, line, "<< takes a mapping or an alias of one, such as *name");
    else if (!error && is_merge)
        *merged = value;
    else if (!error)
        note_line(reader, json_add(reader->arena, object, key, value), line);
    return error;
}

static struct error *read_mapping(struct reader *reader, unsigned depth, json *object)
{
    struct map keys = {0};
    json *merged = NULL;
    struct error *error = advance(reader);
    while (!error && reader->event.type != YAML_MAPPING_END_EVENT)
        error = read_member(reader, depth, object, &keys, &merged);
    merge_missing(reader, object, &keys, merged);
    map_clear(&keys);
    return error;
}

static struct error *too_deep(struct reader *reader)
{
    return fault(reader, text_format(reader->arena, "values are nested deeper than %d levels", JSON_MAX_DEPTH));
}

static struct error *read_alias(struct reader *reader, unsigned depth, json **out)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    const struct anchor *anchor = map_get(&reader->anchors, name);
    if (!anchor)
        return fault(reader, text_format(reader->arena,
                                         "no finished anchor &%s stands before this alias; put text "
                                         "that starts with * in quotes",
                                         name));
    reader->values += anchor->values;
    reader->aliased_values += anchor->values;
    if (reader->aliased_values > YAML_MAX_ALIASED_VALUES)
        return fault(reader, text_format(reader->arena, "aliases expand to over %d values", YAML_MAX_ALIASED_VALUES));
    if (depth + anchor->height > JSON_MAX_DEPTH)
        return too_deep(reader);
    if (depth + anchor->height > reader->deepest)
        reader->deepest = depth + anchor->height;
    *out = (json *)anchor->value;
    return advance(reader);
}

static json *read_scalar(struct reader *reader)
{
    enum { BYTES_PER_VALUE = 256 }; /* so that aliases of long text count too */
    struct slice text = scalar_text(reader);
    const char *tag = (const char *)reader->event.data.scalar.tag;
    bool typed = reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE && !text_equal(tag, YAML_STR_TAG);
    json *value = typed ? read_plain(reader->arena, text.data) : NULL;
    reader->values += text.length / BYTES_PER_VALUE;
    return value ? value : json_new_slice(reader->arena, text);
}

static struct error *read_value(struct reader *reader, unsigned depth, json **out)
{
    const yaml_event_t *event = &reader->event;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth, out);
    if (depth > JSON_MAX_DEPTH)
        return too_deep(reader);

    /* Every event that starts a value has its anchor first. */
    const char *anchor_name = text_copy(reader->arena, (const char *)event->data.scalar.anchor);
    size_t values_before = reader->values++;
    unsigned deepest_before = reader->deepest;
    reader->deepest = depth;
    struct error *error = NULL;
    if (event->type == YAML_SEQUENCE_START_EVENT) {
        *out = json_new_array(reader->arena);
        error = read_sequence(reader, depth, *out);
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        *out = json_new_object(reader->arena);
        error = read_mapping(reader, depth, *out);
    } else {
        *out = read_scalar(reader);
    }
    if (anchor_name) {
        struct anchor *anchor = ARENA_NEW(reader->arena, struct anchor);
        *anchor = (struct anchor){*out, reader->values - values_before, reader->deepest - depth};
        map_put(&reader->anchors, anchor_name, anchor);
    }
    if (deepest_before > reader->deepest)
        reader->deepest = deepest_before;
    return error ? error : advance(reader);
}

/* Documents that hold nothing, as after a closing "---", are passed over. */
static struct error *read_stream(struct reader *reader, json **out)
{
    *out = json_new_null(reader->arena);
    struct error *error = advance(reader);
    while (!error && !(error = advance(reader)) && reader->event.type == YAML_DOCUMENT_START_EVENT) {
        size_t line = reader->event.start_mark.line;
        json *value = NULL;
        if ((error = advance(reader)) || (error = read_value(reader, 0, &value)) || json_is_nothing(value))
            continue;
        if (!json_is_nothing(*out))
            return fault_at(reader, line, "a second YAML document starts here; remove the \"---\"");
        *out = value;
    }
    return error;
}

struct error *yaml_parse(struct arena *arena, struct slice text, json **out, struct yaml_lines **lines)
{
    struct reader reader = {.arena = arena, .text = text, .lines = lines ? ARENA_NEW(arena, struct yaml_lines) : NULL};
    if (!yaml_parser_initialize(&reader.parser))
        abort();
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text.data, text.length);
    struct error *error = read_stream(&reader, out);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    map_clear(&reader.anchors);
    if (lines) {
        reader.lines->arena = arena;
        reader.lines->root = *out;
        *lines = reader.lines;
    }
    return error;
}

unsigned yaml_line(const struct yaml_lines *lines, const char *pointer)
{
    char *ancestor = text_copy(lines->arena, pointer);
    for (char *slash = ancestor + strlen(ancestor); slash; slash = strrchr(ancestor, '/')) {
        *slash = '\0';
        const json *value = json_pointer(lines->root, ancestor);
        LIST_EACH (position, lines->positions)
            if (position->value == value)
                return position->line;
    }
    return 1;
}

json *yaml_parse_embedded(struct arena *arena, const char *text)
{
    json *value = NULL;
    struct error *error = yaml_parse(arena, slice_of(text), &value, NULL);
    if (error) {
        fprintf(stderr, "beseda: embedded YAML, line %u: %s\n", error->line, error->message);
        abort();
    }
    return value;
}

struct writer {
    struct arena *arena;
    yaml_emitter_t emitter;
    yaml_event_t event;
};

static void emit(struct writer *writer)
{
    yaml_emitter_emit(&writer->emitter, &writer->event);
}

static void write_scalar(struct writer *writer, struct slice text, bool is_string)
{
    yaml_scalar_style_t style = YAML_PLAIN_SCALAR_STYLE;
    /* Quotes also go around what other YAML readers would take for a number, a date or a merge key. */
    if (is_string && memchr(text.data, '\n', text.length))
        style = YAML_LITERAL_SCALAR_STYLE;
    else if (is_string && (strchr("0123456789+.<", *text.data) || read_plain(writer->arena, text.data)))
        style = YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    yaml_scalar_event_initialize(&writer->event, NULL, NULL, (const yaml_char_t *)text.data, (int)text.length, true,
                                 true, style);
    emit(writer);
}

static void write_value(struct writer *writer, const json *value)
{
    bool is_object = json_is_object(value);
    if (!is_object && !json_is_array(value)) {
        bool is_string = json_is_string(value);
        write_scalar(writer, is_string ? json_slice(value) : json_print(writer->arena, value), is_string);
        return;
    }
    if (is_object)
        yaml_mapping_start_event_initialize(&writer->event, NULL, NULL, true, YAML_BLOCK_MAPPING_STYLE);
    else
        yaml_sequence_start_event_initialize(&writer->event, NULL, NULL, true, YAML_BLOCK_SEQUENCE_STYLE);
    emit(writer);
    JSON_EACH (member, value) {
        if (is_object)
            write_scalar(writer, (struct slice){member.key, member.key_length}, true);
        write_value(writer, member.value);
    }
    if (is_object)
        yaml_mapping_end_event_initialize(&writer->event);
    else
        yaml_sequence_end_event_initialize(&writer->event);
    emit(writer);
}

static int add_output(void *buffer, unsigned char *bytes, size_t length)
{
    buffer_add(buffer, (struct slice){(const char *)bytes, length});
    return 1;
}

void yaml_write(struct buffer *buffer, const json *value)
{
    struct writer writer = {.arena = arena_new()};
    if (!yaml_emitter_initialize(&writer.emitter))
        abort();
    yaml_emitter_set_output(&writer.emitter, add_output, buffer);
    yaml_emitter_set_unicode(&writer.emitter, true);
    yaml_emitter_set_width(&writer.emitter, -1);
    yaml_stream_start_event_initialize(&writer.event, YAML_UTF8_ENCODING);
    emit(&writer);
    yaml_document_start_event_initialize(&writer.event, NULL, NULL, NULL, true);
    emit(&writer);
    write_value(&writer, value);
    yaml_document_end_event_initialize(&writer.event, true);
    emit(&writer);
    yaml_stream_end_event_initialize(&writer.event);
    emit(&writer);
    yaml_emitter_delete(&writer.emitter);
    arena_free(writer.arena);
}
