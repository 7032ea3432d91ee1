#include "telephony/orphan_call.h"

#include "conversation/call/call_control.h"

struct orphan_call {
    struct arena *arena;
    struct telephone *telephone;
    struct dialog_input input;
};

static void on_done(void *data, [[maybe_unused]] const json *answer, [[maybe_unused]] const struct error *error)
{
    struct orphan_call *call = data;
    struct telephone *telephone = call->telephone;
    telephone->ending_count--;
    telephone->has_moved = true;
    arena_free(call->arena);
}

void orphan_call_end(struct telephone *telephone, const char *conversation_id, const char *reason, bool was_answered)
{
    struct arena *arena = arena_new();
    json *fields = json_new_object(arena);
    json_set_text(arena, fields, "reason", text_copy(arena, reason));
    struct orphan_call *call = ARENA_NEW(arena, struct orphan_call);
    *call = (struct orphan_call){arena,
                                 telephone,
                                 {.kind = was_answered ? &input_end : &input_call_missed,
                                  .conversation_id = text_copy(arena, conversation_id),
                                  .fields = fields,
                                  .on_done = on_done,
                                  .user = call}};
    telephone->ending_count++;
    dialog_submit(telephone->options.dialog, &call->input);
}
