#include "scenario/pattern/message.h"

#include "base/buffer.h"

#include <string.h>
#include <utf8proc.h>

enum character { SPACE, LETTER, ACCENT, PUNCTUATION, SYMBOL };
enum { SMALL_YO = 0x451, SMALL_YE = 0x435 };

static enum character read_character(struct slice text, size_t *offset, int32_t *code)
{
    *code = text_take_character(text, offset);
    switch (utf8proc_category_string(*code)[0]) {
    case 'L':
    case 'N':
        return LETTER;
    case 'M':
        return ACCENT;
    case 'P':
        return PUNCTUATION;
    case 'S':
        return SYMBOL;
    default:
        return SPACE;
    }
}

static void fold(struct arena *arena, struct slice word, struct token *token)
{
    /* A letter's lower case is at most half as long again. */
    uint8_t *folded = arena_reserve(arena, word.length * 2 + 1);
    size_t length = 0;
    for (size_t offset = 0; offset < word.length;) {
        int32_t code;
        if (read_character(word, &offset, &code) == ACCENT)
            continue;
        int32_t lower = utf8proc_tolower(code);
        token->is_capitalised |= !token->letters++ && lower != code;
        length += utf8proc_encode_char(lower == SMALL_YO ? SMALL_YE : lower, folded + length);
    }
    folded[length] = '\0';
    token->word = (struct slice){(char *)folded, length};
    token->hash = word_hash(token->word);
}

static void link_compounds(struct message *message)
{
    struct token *tokens = message->tokens.items;
    for (size_t i = message->tokens.count; i-- > 0;) {
        bool is_joined = i + 2 < message->tokens.count && !tokens[i].is_mark && !tokens[i + 2].is_mark &&
                         tokens[i].end + 1 == tokens[i + 2].start && strchr("-.'_", *tokens[i + 1].word.data);
        tokens[i].compound_end = is_joined ? tokens[i + 2].compound_end : i + 1;
    }
}

struct message *message_new(struct arena *arena, struct slice text)
{
    struct message *message = ARENA_NEW(arena, struct message);
    *message = (struct message){arena, text};
    for (size_t offset = 0; offset < text.length;) {
        int32_t code;
        struct token token = {.start = offset};
        enum character first = read_character(text, &offset, &code), next;
        if (first == SPACE || first == ACCENT)
            continue;
        bool has_accent = false;
        for (size_t ahead = offset; first == LETTER && ahead < text.length; offset = ahead) {
            if ((next = read_character(text, &ahead, &code)) != LETTER && next != ACCENT)
                break;
            has_accent |= next == ACCENT;
        }
        token.end = offset;
        token.is_mark = first != LETTER;
        token.is_punctuation = first == PUNCTUATION;
        struct slice word = {text.data + token.start, token.end - token.start};
        if (has_accent)
            word = text_compose(arena, word); /* a stress mark composes with nothing, and fold drops it */
        fold(arena, word, &token);
        LIST_PUSH(arena, message->tokens, token);
    }
    link_compounds(message);
    return message;
}

const struct forms *message_forms(struct message *message, size_t index)
{
    if (!message->forms) {
        message->forms = ARENA_ARRAY(message->arena, struct forms, message->tokens.count);
        for (size_t i = 0; i < message->tokens.count; i++)
            morphology_look_up(message->tokens.items[i].word, &message->forms[i]);
    }
    return &message->forms[index];
}

struct slice message_span(const struct message *message, size_t start, size_t end)
{
    const struct token *tokens = message->tokens.items;
    return start < end
               ? (struct slice){message->text.data + tokens[start].start, tokens[end - 1].end - tokens[start].start}
               : slice_of("");
}
