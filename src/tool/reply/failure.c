#include "tool/reply/failure.h"

#include "tool/reply/markup.h"

#include <ctype.h>
#include <string.h>
#include <utf8proc.h>

enum { MAX_WORD_BYTES = 40, MAX_ENVELOPES = 6 };
enum verdict { UNSAID, SUCCEEDED, FAILED };

/* Names and values are compared as fold gives them. */
static const char flag_names[] = "success ok issuccess successful issuccessful succeeded isok успех успешно",
                  error_flag_names[] = "iserror haserror haserrors",
                  status_names[] = "status result statuscode resultcode outcome статус результат",
                  code_names[] = "errorcode errcode errno errornumber кодошибки",
                  error_names[] = "error errors err errormessage errormessages errormsg errmsg errordescription "
                                  "errortext usererrors validationerrors fault exception ошибка ошибки текстошибки "
                                  "описаниеошибки",
                  message_names[] = "message messages msg description detail details reason statustext сообщение",
                  envelope_names[] = "data body payload";
static const char no_words[] = "false 0 no нет ложь", yes_words[] = "true 1 yes да истина",
                  failure_words[] = "error err errors fail failed failure false rejected refused declined denied "
                                    "ошибка отказ",
                  success_words[] = "ok success successful succeeded true created done completed confirmed accepted "
                                    "booked ок успех успешно",
                  nothing_words[] = "null nil none noerror noerrors 200";

/* In lower case and without separators, so that error_message and ErrorMessage are one. Empty if it is no word. */
static struct slice fold(struct arena *arena, struct slice text)
{
    struct buffer folded = {.arena = arena};
    for (size_t offset = 0; offset < text.length && text.length <= MAX_WORD_BYTES;) {
        int32_t character = text_take_character(text, &offset);
        bool is_separator = character == '_' || character == ' ' || (character == '-' && offset > 1);
        utf8proc_uint8_t bytes[4];
        if (character > 0 && !is_separator)
            buffer_add(&folded,
                       (struct slice){(char *)bytes, (size_t)utf8proc_encode_char(utf8proc_tolower(character), bytes)});
    }
    return buffer_slice(&folded);
}

static bool is_named(struct arena *arena, const char *key, const char *names)
{
    struct slice word = fold(arena, slice_of(key));
    return word.length && text_has_word(names, word);
}

static bool is_one_of(struct arena *arena, const json *value, const char *words)
{
    return !json_count(value) && is_named(arena, json_to_text(arena, value).data, words);
}

bool reply_says_no(struct arena *arena, const json *value)
{
    const json *said = json_get(value, "text") ? json_get(value, "text") : value;
    return is_one_of(arena, said, no_words) || is_one_of(arena, said, "null nil none undefined");
}

/* Such as null, false, 0, "", [] and {"code": 0, "message": "OK"}. */
static bool holds_no_error(struct arena *arena, const json *value)
{
    JSON_EACH (member, value)
        if (!holds_no_error(arena, member.value))
            return false;
    return json_is_object(value) || json_is_array(value) || !slice_trim(json_to_text(arena, value)).length ||
           is_one_of(arena, value, no_words) || is_one_of(arena, value, nothing_words) ||
           (is_one_of(arena, value, success_words) && !is_one_of(arena, value, yes_words));
}

static bool was_sent(const json *sent, const char *key, const json *value)
{
    JSON_EACH (member, sent)
        if ((text_equal(member.key, key) && json_equal(member.value, value)) || was_sent(member.value, key, value))
            return true;
    return false;
}

static enum verdict read_flag(struct arena *arena, const char *key, const json *value)
{
    bool is_yes = is_one_of(arena, value, yes_words), is_no = is_one_of(arena, value, no_words);
    if (is_named(arena, key, flag_names) && (is_yes || is_no))
        return is_yes ? SUCCEEDED : FAILED;
    return is_yes && is_named(arena, key, error_flag_names) ? FAILED : UNSAID;
}

static enum verdict read_status(struct arena *arena, const char *key, const json *value)
{
    if (is_named(arena, key, code_names) && !json_is_nothing(value) && json_to_text(arena, value).length)
        return holds_no_error(arena, value) ? SUCCEEDED : FAILED;
    if (!is_named(arena, key, status_names))
        return UNSAID;
    int64_t number;
    /* As "result", a number is the new record's. */
    if (is_named(arena, key, "status statuscode") && !json_count(value) &&
        text_to_integer(json_to_text(arena, value).data, &number) && number >= 400 && number <= 599)
        return FAILED;
    return is_one_of(arena, value, failure_words)   ? FAILED
           : is_one_of(arena, value, success_words) ? SUCCEEDED
                                                    : UNSAID;
}

static enum verdict read_error(struct arena *arena, const char *key, const json *value)
{
    return is_named(arena, key, error_names) && !holds_no_error(arena, value) ? FAILED : UNSAID;
}

static enum verdict read_members(struct arena *arena, const json *object, const json *sent,
                                 enum verdict (*read)(struct arena *arena, const char *key, const json *value))
{
    enum verdict verdict = UNSAID;
    JSON_EACH (member, object) {
        enum verdict said = read(arena, member.key, member.value);
        if (said > verdict && !was_sent(sent, member.key, member.value))
            verdict = said;
    }
    return verdict;
}

/* In GraphQL, errors beside data are about the parts of the answer that could not be read. */
static bool is_partial_answer(const json *object)
{
    JSON_EACH (field, json_pointer(object, "/errors/0/message") ? json_get(object, "data") : NULL)
        if (!json_is_nothing(field.value))
            return true;
    return false;
}

static enum verdict read_object(struct arena *arena, const json *object, const json *sent, unsigned depth)
{
    enum verdict verdict = read_members(arena, object, sent, read_flag);
    /* The status and the errors of a record in the reply are the record's own, and not the call's. */
    if (verdict || (depth && !json_is_nothing(json_get(object, "id"))))
        return verdict;
    verdict = read_members(arena, object, sent, read_status);
    return verdict || is_partial_answer(object) ? verdict : read_members(arena, object, sent, read_error);
}

static bool is_envelope(struct arena *arena, const json *object, const char *key)
{
    const char *name = fold(arena, slice_of(key)).data;
    return json_count(object) == 1 || is_named(arena, key, envelope_names) || text_ends_with(name, "result") ||
           text_ends_with(name, "response");
}

/* The object that says that the call failed. Of a list, every item must say so. */
static const json *find_refusal(struct arena *arena, const json *value, const json *sent, unsigned depth)
{
    const json *refusal = NULL;
    if (depth > MAX_ENVELOPES)
        return NULL;
    if (json_is_array(value)) {
        JSON_EACH (item, value)
            if (!(refusal = find_refusal(arena, item.value, sent, depth + 1)))
                return NULL;
        return refusal;
    }
    enum verdict verdict = read_object(arena, value, sent, depth);
    if (verdict)
        return verdict == FAILED ? value : NULL;
    JSON_EACH (member, value)
        if (!refusal && json_count(member.value) && is_envelope(arena, value, member.key))
            refusal = find_refusal(arena, member.value, sent, depth + 1);
    return refusal;
}

static const char *words_of(struct arena *arena, const json *refusal)
{
    struct buffer words = {.arena = arena};
    JSON_EACH (member, refusal) {
        bool explains = is_named(arena, member.key, error_names) || is_named(arena, member.key, message_names) ||
                        is_named(arena, member.key, code_names);
        if (explains && !holds_no_error(arena, member.value) && !json_is_true(member.value))
            buffer_join(&words, ": ", json_to_text(arena, member.value).data);
    }
    return words.length ? buffer_text(&words) : json_print(arena, refusal).data;
}

/* "ERROR", "Error: no such slot" or "ERROR = 1 (parameters error)", but not "Error report saved". */
static bool begins_with_failure(struct arena *arena, struct slice text)
{
    text = slice_trim(text);
    size_t end = 0;
    while (end < text.length && !strchr(":=,.;!(\r\n", text.data[end]) && !isdigit((unsigned char)text.data[end]))
        end++;
    return is_named(arena, slice_copy(arena, (struct slice){text.data, end}), failure_words);
}

/* A query's rows as objects. A row that is one JSON value, as a stored function gives, is then in an envelope. */
static const json *rows_of(struct arena *arena, const json *table)
{
    json *rows = json_new_array(arena);
    JSON_EACH (row, json_get(table, "rows")) {
        json *object = json_push(arena, rows, json_new_object(arena));
        JSON_EACH (column, json_get(table, "columns"))
            json_set(arena, object, json_slice(column.value).data, json_at(row.value, column.index));
    }
    return rows;
}

const char *reply_find_failure(struct arena *arena, const json *reply, const json *sent)
{
    if (json_is_false(reply))
        return "false";
    if (json_is_string(reply)) {
        if (begins_with_failure(arena, json_slice(reply)))
            return json_text(reply);
        reply = markup_xml_to_json(arena, json_slice(reply));
    } else if (json_is_array(json_get(reply, "columns")) && json_get(reply, "truncated")) {
        reply = rows_of(arena, reply);
    }
    const json *refusal = find_refusal(arena, reply, sent, 0);
    return refusal ? words_of(arena, refusal) : NULL;
}
