#include "scenario/language/outline.h"

#include <ctype.h>
#include <string.h>

enum { TAB_COLUMNS = 4, MAX_FINDINGS = 500 };

#define NO_BREAK_SPACE "\xC2\xA0"
#define TRIGGER(name) \
    {name, TAG_TRIGGER, TAG_TEXT, "fromState toState onlyThisState"}, \
        {name "!", TAG_TRIGGER, TAG_TEXT, "fromState toState onlyThisState"}
#define INPUT "prompt varName then html htmlEnabled actions "

static const struct tag tags[] = {
    {"require", TAG_DECLARATION, TAG_PARAMETERS, "module name var type injector"},
    {"patterns", TAG_DECLARATION, TAG_LINES},
    {"init", TAG_DECLARATION, TAG_CODE},
    {"theme", TAG_DECLARATION, TAG_PARENT, "modal"},
    {"state", TAG_DECLARATION, TAG_PARENT, "noContext modal sessionResult sessionResultColor"},
    TRIGGER("q"),
    TRIGGER("e"),
    TRIGGER("intent"),
    TRIGGER("intentGroup"),
    TRIGGER("event"),
    {"a", TAG_REACTION, TAG_TEXT, "html htmlEnabled tts ttsEnabled"},
    {"go", TAG_REACTION, TAG_TEXT, ""},
    {"go!", TAG_REACTION, TAG_TEXT, ""},
    {"image", TAG_REACTION, TAG_TEXT, ""},
    {"audio", TAG_REACTION, TAG_TEXT, "name"},
    {"timeout", TAG_REACTION, TAG_TEXT, "interval", "interval"},
    {"script", TAG_REACTION, TAG_CODE},
    {"scriptEs6", TAG_REACTION, TAG_CODE},
    {"if", TAG_REACTION, TAG_CONDITION},
    {"elseif", TAG_REACTION, TAG_CONDITION},
    {"else", TAG_REACTION, TAG_CONDITION},
    {"random", TAG_REACTION, TAG_CONDITION},
    {"buttons", TAG_REACTION, TAG_LINES},
    {"inlineButtons", TAG_REACTION, TAG_LINES},
    {"InputText", TAG_REACTION, TAG_PARAMETERS, INPUT, "varName"},
    {"InputNumber", TAG_REACTION, TAG_PARAMETERS, INPUT "minValue maxValue failureMessage failureMessageHtml",
     "varName"},
    {"InputPhoneNumber", TAG_REACTION, TAG_PARAMETERS, INPUT "failureMessage failureMessageHtml", "varName"},
    {"Confirmation", TAG_REACTION, TAG_PARAMETERS,
     "prompt agreeState disagreeState useButtons agreeButton disagreeButton"},
    {"HttpRequest", TAG_REACTION, TAG_PARAMETERS, "url method dataType body timeout headers vars okState errorState",
     "url"},
    {"TransferToOperator", TAG_REACTION, TAG_PARAMETERS,
     "messageBeforeTransfer messageForWaitingOperator sendMessagesToOperator sendMessageHistoryAmount"},
    {"Sms", TAG_REACTION, TAG_PARAMETERS, "text destination okState errorState"},
    {"EndSession", TAG_REACTION, TAG_PARAMETERS, ""},
    {"TransferCallToOperator", TAG_REACTION, TAG_PARAMETERS, "phoneNumber then timeout timeoutState errorState"},
};

#define DEFINE_FINDING(function, list) \
    void function(struct findings *findings, struct place place, const char *format, ...) \
    { \
        va_list arguments; \
        va_start(arguments, format); \
        add_finding(findings, &findings->list, place, text_vformat(findings->arena, format, arguments)); \
        va_end(arguments); \
    }

static void add_finding(struct findings *findings, struct error **list, struct place place, const char *message)
{
    if (++findings->count <= MAX_FINDINGS || !*list)
        error_append(list, place_errors(error_new(findings->arena, ERROR_INVALID, "%s", message), place));
}

DEFINE_FINDING(findings_error, errors)
DEFINE_FINDING(findings_advise, advice)

static const char *skip_blanks(const char *text)
{
    while (isspace((unsigned char)*text) || text_starts_with(text, NO_BREAK_SPACE))
        text += *text & 0x80 ? strlen(NO_BREAK_SPACE) : 1;
    return text;
}

/* Text that was copied from a web page has no-break spaces, which look like any other. */
static void read_line(struct arena *arena, const char *written, struct line *line)
{
    const char *start = skip_blanks(written), *end = start;
    struct buffer plain = {.arena = arena};
    for (const char *at = start; *at; at++) {
        bool is_no_break = text_starts_with(at, NO_BREAK_SPACE);
        buffer_add_byte(&plain, is_no_break ? ' ' : *at);
        end = is_no_break || isspace((unsigned char)*at) ? end : at + 1;
        at += is_no_break;
    }
    line->text = slice_copy(arena, slice_trim(buffer_slice(&plain)));
    line->written = slice_copy(arena, (struct slice){start, end - start});
}

struct block outline_split(struct arena *arena, const char *file, struct slice text)
{
    LIST(struct line) lines = {0};
    unsigned number = 0;
    for (char *rest = slice_copy(arena, text), *at; (at = strsep(&rest, "\n"));) {
        struct line line = {.number = ++number};
        for (; *at == ' ' || *at == '\t' || text_starts_with(at, NO_BREAK_SPACE); at += *at & 0x80 ? 2 : 1)
            line.indent += *at == '\t' ? TAB_COLUMNS - line.indent % TAB_COLUMNS : 1;
        read_line(arena, at, &line);
        if (*line.text && *line.text != '#')
            LIST_PUSH(arena, lines, line);
    }
    return (struct block){file, lines.items, lines.count};
}

static struct block take(struct block *block, size_t count)
{
    struct block taken = {block->file, block->lines, count};
    block->lines += count;
    block->count -= count;
    return taken;
}

struct block outline_take_nested(struct block *block)
{
    size_t count = 1;
    while (count < block->count && block->lines[count].indent > block->lines->indent)
        count++;
    return take(block, count);
}

char *outline_join(struct arena *arena, const char *first, unsigned first_number, struct block rest)
{
    struct buffer text = {.arena = arena};
    buffer_add_text(&text, first);
    for (size_t i = 0; i < rest.count; i++) {
        for (; first_number < rest.lines[i].number; first_number++)
            buffer_add_byte(&text, '\n');
        buffer_add_text(&text, rest.lines[i].text);
    }
    return buffer_text(&text);
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\n");
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) ||
           (length && (isdigit((unsigned char)text[length]) || text[length] == '_')))
        length++;
    return length;
}

static bool starts_parameter(const char *text)
{
    const char *name = skip_spaces(text), *sign = skip_spaces(name + name_length(name));
    return name_length(name) && sign[0] == '=' && sign[1] != '=';
}

/* A value ends before the next "key =". One that opens with a quote or a bracket must have closed by then. */
static const char *value_end(const char *value, const char *separators)
{
    static const char pairs[] = "\"\"[]{}";
    const char *opener =
        *value && strchr("\"[{", *value) && !text_starts_with(value, "{{") ? strchr(pairs, *value) : NULL;
    char last = '\0';
    for (const char *at = value; *at; at++) {
        if (strchr(separators, *at) && (!opener || last == opener[1]) && starts_parameter(at + 1))
            return at;
        if (!isspace((unsigned char)*at) && *at != ',')
            last = *at;
    }
    return value + strlen(value);
}

static const char *unquote(struct arena *arena, struct slice value)
{
    bool is_quoted = value.length >= 2 && strchr("\"'", *value.data) && value.data[value.length - 1] == *value.data;
    const char *unescaped = is_quoted ? json_text(json_parse_or_null(arena, value)) : NULL;
    return unescaped ? unescaped
                     : slice_copy(arena, is_quoted ? (struct slice){value.data + 1, value.length - 2} : value);
}

/* text starts with a parameter. */
static void read_parameters(struct arena *arena, const char *text, const char *separators, json *parameters)
{
    while (*(text = skip_spaces(text))) {
        const char *key = slice_copy(arena, (struct slice){text, name_length(text)}), *start = strchr(text, '=') + 1;
        start += strspn(start, " \t");
        const char *end = text_equal(key, "converter") ? start + strlen(start) : value_end(start, separators);
        struct slice value = slice_trim((struct slice){start, end - start});
        value.length -= value.length && strchr(separators, value.data[value.length - 1]);
        json_set_text(arena, parameters, key, unquote(arena, value));
        text = end + (*end != '\0');
    }
}

const char *outline_split_parameters(struct arena *arena, const char *text, json *parameters)
{
    const char *bars = text;
    while ((bars = strstr(bars, "||")) && !starts_parameter(bars + 2))
        bars++;
    if (bars)
        read_parameters(arena, bars + 2, ",\n", parameters);
    struct slice value = slice_trim(bars ? (struct slice){text, bars - text} : slice_of(text));
    return slice_copy(arena, value);
}

/* The "q!" of "q!: …". Empty where the line has no such start. */
static struct slice tag_name(const char *line)
{
    size_t length = name_length(line);
    length += length && line[length] == '!';
    return (struct slice){line, *skip_spaces(line + length) == ':' || text_equal(line, "else") ? length : 0};
}

static const struct tag *find_tag(struct slice name)
{
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (slice_equal(name, slice_of(tags[i].name)))
            return &tags[i];
    return NULL;
}

static void report_unknown(struct findings *findings, struct place place, const char *line)
{
    struct suggestion suggestion = {.typed = slice_copy(findings->arena, tag_name(line))};
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        suggestion_offer(&suggestion, tags[i].name);
    if (!*suggestion.typed)
        findings_error(findings, place, "expected \"tag: value\", not \"%s\"; check the colon and the indentation",
                       text_excerpt(findings->arena, slice_of(line), 60));
    else
        findings_error(findings, place, "the tag \"%s\" is not supported%s", suggestion.typed,
                       suggestion.best ? text_format(findings->arena, "; did you mean \"%s\"?", suggestion.best) : "");
}

/* The parameters that JAICP acts on and we do not. Its editor also writes them empty, which asks for nothing. */
static const char *why_ignored(const struct entry *entry, const char *key)
{
    const char *value = json_get_text(entry->parameters, key);
    if (!value || !*value)
        return NULL;
    if (text_equal(key, "html") || text_equal(key, "failureMessageHtml"))
        return "only the plain text is sent";
    if (text_equal(entry->tag->name, "Sms") && text_equal(key, "destination"))
        return "there is no SMS gateway, so the block fails; send it with $http or $tools.call";
    if (text_equal(key, "sendMessagesToOperator") && text_equal(value, "false"))
        return "an operator always sees the whole conversation";
    if (text_equal(entry->tag->name, "audio"))
        return "only the address is sent";
    if (text_equal(key, "sessionResultColor"))
        return "a result is recorded without a colour";
    return text_equal(key, "type") && !text_equal(value, "scriptEs6") ? "the file's extension decides" : NULL;
}

static void check_parameters(struct findings *findings, const struct entry *entry)
{
    struct arena *arena = findings->arena;
    const char *known = text_format(arena, " %s ", entry->tag->parameters ? entry->tag->parameters : "");
    JSON_EACH (parameter, entry->parameters) {
        const char *reason = why_ignored(entry, parameter.key);
        if (!strstr(known, text_format(arena, " %s ", parameter.key)))
            findings_advise(findings, entry->place, "%s has no parameter \"%s\", so it does nothing", entry->tag->name,
                            parameter.key);
        else if (reason)
            findings_advise(findings, entry->place, "the parameter \"%s\" of %s is not supported: %s", parameter.key,
                            entry->tag->name, reason);
    }
    if (entry->tag->required && !json_slice(json_get(entry->parameters, entry->tag->required)).length)
        findings_error(findings, entry->place, "%s needs the parameter \"%s\"", entry->tag->name, entry->tag->required);
}

/* How many of the nested lines go on with the tag's own value. */
static size_t count_continuations(const struct entry *entry, const char *first)
{
    size_t count = 0;
    for (; count < entry->body.count; count++) {
        const char *line = entry->body.lines[count].text;
        enum tag_form form = entry->tag->form;
        bool goes_on = form == TAG_CODE || (form == TAG_TEXT && !find_tag(tag_name(line))) ||
                       (form == TAG_PARENT && (text_starts_with(line, "||") || starts_parameter(line))) ||
                       (form == TAG_CONDITION && *first && !tag_name(line).length && *line != '@');
        if (!goes_on)
            break;
    }
    return count;
}

static struct block as_written(struct arena *arena, struct block block)
{
    LIST(struct line) lines = {0};
    for (size_t i = 0; i < block.count; i++)
        LIST_PUSH(arena, lines, (struct line){.text = block.lines[i].written, .number = block.lines[i].number});
    return (struct block){block.file, lines.items, lines.count};
}

static void read_entry(struct findings *findings, const struct line *line, struct entry *entry)
{
    struct arena *arena = findings->arena;
    enum tag_form form = entry->tag->form;
    /* In an answer or in code, a no-break space may be meant. */
    bool is_exact = form == TAG_CODE || form == TAG_CONDITION || text_equal(entry->tag->name, "a");
    const char *colon = strchr(is_exact ? line->written : line->text, ':'),
               *first = colon ? skip_blanks(colon + 1) : "";
    struct block rest = take(&entry->body, count_continuations(entry, first));
    entry->value = outline_join(arena, first, entry->place.line, is_exact ? as_written(arena, rest) : rest);
    entry->parameters = json_new_object(arena);
    if (form == TAG_TEXT || form == TAG_PARENT || form == TAG_PARAMETERS)
        entry->value = outline_split_parameters(arena, entry->value, entry->parameters);
    if (form == TAG_PARAMETERS && entry->body.count) {
        const char *lines = outline_join(arena, "", entry->place.line, entry->body);
        if (starts_parameter(lines))
            read_parameters(arena, lines, "\n", entry->parameters);
        else
            findings_error(findings, (struct place){entry->place.file, entry->body.lines->number},
                           "expected \"key = value\"");
    }
    check_parameters(findings, entry);
}

bool outline_next(struct findings *findings, struct block *block, struct entry *out)
{
    while (block->count) {
        struct block nested = outline_take_nested(block);
        const struct line *line = take(&nested, 1).lines;
        *out = (struct entry){find_tag(tag_name(line->text)), {block->file, line->number}, .body = nested};
        if (!out->tag) {
            /* The visual editor's annotations start with @. */
            if (*line->text != '@')
                report_unknown(findings, out->place, line->text);
            continue;
        }
        read_entry(findings, line, out);
        /* A tag that is indented a little too far is still the next one. */
        if (out->tag->form == TAG_TEXT) {
            block->lines -= out->body.count;
            block->count += out->body.count;
        }
        return true;
    }
    return false;
}
