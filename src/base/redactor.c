#include "base/redactor.h"

#include "base/percent.h"
#include "base/token.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* A short secret counts only as a whole word, or the key "test" would be cut out of "latest". */
enum { SHORTEST_SECRET = 4, SHORTEST_INSIDE_A_WORD = 8, SHORTEST_NUMERIC_SECRET = 11, SHORTEST_UNMISTAKABLE = 16 };

static void add_spelling(struct arena *arena, struct redactor *redactor, struct slice spelling)
{
    if (spelling.length < SHORTEST_SECRET)
        return;
    LIST_EACH (known, redactor->spellings)
        if (slice_equal(*known, spelling))
            return;
    LIST_PUSH(arena, redactor->spellings, (struct slice){slice_copy(arena, spelling), spelling.length});
}

static struct slice replace_byte(struct arena *arena, struct slice text, char byte, const char *replacement)
{
    struct buffer result = {.arena = arena};
    for (size_t i = 0; i < text.length; i++)
        buffer_add(&result, text.data[i] == byte ? slice_of(replacement) : (struct slice){text.data + i, 1});
    return buffer_slice(&result);
}

/* An account's number or an API's version, sent beside the real key, would be cut out of every order that has it. */
static bool looks_like_data(struct slice secret)
{
    return secret.length < SHORTEST_NUMERIC_SECRET && strspn(secret.data, "0123456789.-") >= secret.length;
}

static bool starts_with_scheme(const char *secret)
{
    static const char *const schemes[] = {"Bearer ",  "Basic ",  "Token ", "OAuth ",
                                          "Api-Key ", "ApiKey ", "Key ",   "Bot "};
    for (size_t i = 0; i < COUNT_OF(schemes); i++)
        if (strncasecmp(secret, schemes[i], strlen(schemes[i])) == 0)
            return true;
    return false;
}

void redactor_add(struct arena *arena, struct redactor *redactor, const char *secret)
{
    struct slice plain = slice_trim(slice_of(secret));
    if (plain.length < SHORTEST_SECRET || looks_like_data(plain))
        return;
    struct arena *scratch = arena_new();
    struct buffer in_url = {.arena = scratch};
    percent_encode(&in_url, plain);
    struct slice quoted = json_print(scratch, json_new_text(scratch, slice_copy(scratch, plain)));
    struct slice in_json = {quoted.data + 1, quoted.length - 2};

    add_spelling(arena, redactor, plain);
    add_spelling(arena, redactor, buffer_slice(&in_url));
    add_spelling(arena, redactor, in_json);
    add_spelling(arena, redactor, replace_byte(scratch, in_json, '/', "\\/"));
    add_spelling(arena, redactor, replace_byte(scratch, plain, '&', "&amp;"));
    add_spelling(arena, redactor, slice_of(base64_encode(scratch, plain, BASE64_STANDARD)));
    arena_free(scratch);

    /* Of "Bearer TOKEN" a server may echo the token alone. */
    const char *space = memchr(plain.data, ' ', plain.length);
    if (space && (starts_with_scheme(plain.data) || strlen(space) > SHORTEST_UNMISTAKABLE))
        redactor_add(arena, redactor, space + 1);
}

static bool is_whole_word(struct slice text, const char *start, size_t length)
{
    const char *end = start + length;
    return (start == text.data || !isalnum((unsigned char)start[-1])) &&
           (end == text.data + text.length || !isalnum((unsigned char)*end));
}

static struct slice remove_spelling(struct arena *arena, struct slice text, struct slice spelling)
{
    struct buffer result = {.arena = arena};
    const char *end = text.data + text.length, *copied = text.data, *found = text.data;
    while ((found = memmem(found, end - found, spelling.data, spelling.length))) {
        if (spelling.length < SHORTEST_INSIDE_A_WORD && !is_whole_word(text, found, spelling.length)) {
            found++;
            continue;
        }
        buffer_add(&result, (struct slice){copied, found - copied});
        buffer_add_text(&result, "[redacted]");
        copied = found += spelling.length;
    }
    if (copied == text.data)
        return text;
    buffer_add(&result, (struct slice){copied, end - copied});
    return buffer_slice(&result);
}

struct slice redact_text(struct arena *arena, const struct redactor *redactor, struct slice text)
{
    for (; redactor && text.length >= SHORTEST_SECRET; redactor = redactor->parent)
        LIST_EACH (spelling, redactor->spellings)
            if (text.length >= spelling->length)
                text = remove_spelling(arena, text, *spelling);
    return text;
}

static bool holds_secret(struct arena *scratch, const struct redactor *redactor, const json *value)
{
    JSON_EACH (member, value) {
        struct slice key = {member.key, member.key_length};
        if (redact_text(scratch, redactor, key).data != key.data || holds_secret(scratch, redactor, member.value))
            return true;
    }
    struct slice text =
        json_has_digits(value, SHORTEST_NUMERIC_SECRET) ? json_print(scratch, value) : json_slice(value);
    return redact_text(scratch, redactor, text).data != text.data;
}

static const json *rebuild_without_secrets(struct arena *arena, const struct redactor *redactor, const json *value)
{
    if (json_is_string(value) || json_is_number(value)) {
        struct slice text = json_to_text(arena, value), redacted = redact_text(arena, redactor, text);
        return redacted.data == text.data ? value : json_new_slice(arena, redacted);
    }
    if (!json_count(value))
        return value;
    json *copy = json_is_object(value) ? json_new_object(arena) : json_new_array(arena);
    JSON_EACH (member, value) {
        const json *redacted = rebuild_without_secrets(arena, redactor, member.value);
        if (member.key)
            json_add(arena, copy, redact_text(arena, redactor, (struct slice){member.key, member.key_length}),
                     redacted);
        else
            json_push(arena, copy, redacted);
    }
    return copy;
}

static bool knows_secrets(const struct redactor *redactor)
{
    return redactor && (redactor->spellings.count || knows_secrets(redactor->parent));
}

const json *redact_json(struct arena *arena, const struct redactor *redactor, const json *value)
{
    if (!knows_secrets(redactor))
        return value;
    /* Nearly every value is clean, and is not copied. */
    struct arena *scratch = arena_new();
    bool found = holds_secret(scratch, redactor, value);
    arena_free(scratch);
    return found ? rebuild_without_secrets(arena, redactor, value) : value;
}

const char *redact_excerpt(struct arena *arena, const struct redactor *redactor, struct slice reply, size_t max_bytes)
{
    const json *value = json_parse_or_null(arena, reply);
    if (value)
        reply = json_print(arena, redact_json(arena, redactor, value));
    return text_excerpt(arena, redact_text(arena, redactor, reply), max_bytes);
}

void redact_error(struct arena *arena, const struct redactor *redactor, struct error *errors)
{
    for (; errors; errors = errors->next)
        errors->message = redact_text(arena, redactor, slice_of(errors->message)).data;
}
