#include "call/backchannel.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

bool backchannel_is_all(const char *text)
{
    static const char sounds[] = "uh huh mhm mm mmm hmm aha угу ага мгм мм ммм";
    char *folded = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)text), *rest = folded;
    bool is_all = folded != NULL;
    /* A question mark stays with its word: "huh?" wants an answer. */
    for (const char *word; is_all && (word = strsep(&rest, " ,.!-"));)
        is_all = !*word || text_has_word(sounds, slice_of(word));
    free(folded);
    return is_all;
}
