#include "conversation/state.h"

const char *state_key_name(enum state_key key)
{
    static const char *const names[] = {
#define X(constant, name, owner) name,
        STATE_KEYS(X)
#undef X
    };
    return names[key];
}

json *state_get(const json *state, enum state_key key)
{
    return json_get(state, state_key_name(key));
}

const char *state_text(const json *state, enum state_key key)
{
    return json_text(state_get(state, key));
}

void state_drop_responder_keys(json *state)
{
    json_remove(state, state_key_name(STATE_LOADED_FUNCTIONS));
}
