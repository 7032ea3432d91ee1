#include "base/embed.h"
#include "scenario/script/natives.h"

EMBED(script_conversation, "scenario/script/js/conversation.js");
EMBED(script_dialer, "scenario/script/js/dialer.js");
EMBED(script_blocks, "scenario/script/js/blocks.js");
EMBED(script_choice, "scenario/script/js/choice.js");
EMBED(script_common, "scenario/script/js/common.js");
EMBED(script_compile, "scenario/script/js/compile.js");
EMBED(script_converters, "scenario/script/js/converters.js");
EMBED(script_globals, "scenario/script/js/globals.js");
EMBED(script_host, "scenario/script/js/host.js");
EMBED(script_http, "scenario/script/js/http.js");
EMBED(script_load, "scenario/script/js/load.js");
EMBED(script_main, "scenario/script/js/main.js");
EMBED(script_nlp, "scenario/script/js/nlp.js");
EMBED(script_reactions, "scenario/script/js/reactions.js");
EMBED(script_replies, "scenario/script/js/replies.js");
EMBED(script_russian, "scenario/script/js/russian.js");
EMBED(script_slots, "scenario/script/js/slots.js");
EMBED(script_time, "scenario/script/js/time.js");
EMBED(script_turn, "scenario/script/js/turn.js");

/* From Debian's packages. */
#define PACKAGED(name, path) EMBED(name, "/usr/share/javascript/" path)
PACKAGED(script_underscore, "underscore/underscore.min.js");
PACKAGED(script_moment, "moment/moment.min.js");
PACKAGED(script_moment_ru, "moment/locale/ru.js");

const char *builtin_source(const char *name)
{
    static const char *const sources[][2] = {
        {"beseda/blocks.js", script_blocks},
        {"beseda/conversation.js", script_conversation},
        {"beseda/dialer.js", script_dialer},
        {"beseda/choice.js", script_choice},
        {"beseda/common.js", script_common},
        {"beseda/compile.js", script_compile},
        {"beseda/converters.js", script_converters},
        {"beseda/globals.js", script_globals},
        {"beseda/host.js", script_host},
        {"beseda/http.js", script_http},
        {"beseda/load.js", script_load},
        {"beseda/main.js", script_main},
        {"beseda/nlp.js", script_nlp},
        {"beseda/reactions.js", script_reactions},
        {"beseda/replies.js", script_replies},
        {"beseda/russian.js", script_russian},
        {"beseda/slots.js", script_slots},
        {"beseda/time.js", script_time},
        {"beseda/turn.js", script_turn},
        {"beseda/underscore.js", script_underscore},
        {"beseda/moment.js", script_moment},
        {"beseda/moment-ru.js", script_moment_ru},
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (text_equal(sources[i][0], name))
            return sources[i][1];
    return NULL;
}
