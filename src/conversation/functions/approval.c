#include "conversation/functions/approval.h"

#include "base/token.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

void approval_request(struct turn *turn, const json *call, const char *question)
{
    struct arena *arena = turn->arena;
    json *approval = json_new_object(arena);
    json_set_text(arena, approval, "id", token_new_id(arena, "a_"));
    json_set_text(arena, approval, "text", text_copy(arena, question));
    json_set(arena, approval, "call", call);
    turn_set_state(turn, STATE_APPROVAL, approval);
    turn->has_asked_approval = true;
    turn_log(turn, EVENT_APPROVAL_REQUESTED, approval);
}

const json *approval_resolve(struct turn *turn, bool approved)
{
    const json *approval = state_get(turn->state, STATE_APPROVAL);
    if (!approval)
        return NULL;
    json *resolved = json_new_object(turn->arena);
    json_set(turn->arena, resolved, "id", json_get(approval, "id"));
    json_set_boolean(turn->arena, resolved, "approved", approved);
    turn_set_state(turn, STATE_APPROVAL, NULL);
    turn_log(turn, EVENT_APPROVAL_RESOLVED, resolved);
    return json_get(approval, "call");
}

/* "Correct it" and "please correct" ask for a change, and "you sure" doubts. */
static bool turns_meaning(const char *previous, const char *word)
{
    return (text_equal(previous, "correct") && text_equal(word, "it")) ||
           (text_equal(previous, "please") && text_equal(word, "correct")) ||
           (text_equal(word, "you") && !text_equal(previous, "thank"));
}

bool approval_is_plain_yes(const char *text)
{
    static const char agreeing[] =
        "yes yeah yep yup ok okay sure confirm confirmed approve approved correct proceed "
        "да ага угу ок окей хорошо конечно подтверждаю верно согласен согласна давай давайте";
    /* Alone these agree to nothing, and "thanks" may well be a polite no. */
    static const char neutral[] = "please thanks thank you i do it go ahead that's пожалуйста спасибо я всё все";
    char *folded = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)text), *rest = folded;
    bool agrees = false, says_more = !folded;
    for (const char *word, *previous = ""; !says_more && (word = strsep(&rest, " \t\r\n,.!-"));) {
        if (!*word)
            continue;
        bool is_agreeing = text_has_word(agreeing, slice_of(word));
        agrees |= is_agreeing;
        says_more = !(is_agreeing || text_has_word(neutral, slice_of(word))) || turns_meaning(previous, word);
        previous = word;
    }
    free(folded);
    return agrees && !says_more;
}
