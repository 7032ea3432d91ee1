#include "telephony/farewell.h"

#include "conversation/call/call_control.h"

struct farewell {
    struct arena *arena;
    struct telephone *telephone;
    struct dialog_input input;
};

static void on_done(void *data, [[maybe_unused]] const json *answer, [[maybe_unused]] const struct error *error)
{
    struct farewell *farewell = data;
    struct telephone *telephone = farewell->telephone;
    if (farewell->input.kind != &input_end) {
        farewell->input.kind = &input_end;
        dialog_submit(telephone->options.dialog, &farewell->input);
        return;
    }
    telephone->ending_count--;
    telephone->has_moved = true;
    arena_free(farewell->arena);
}

void farewell_start(struct telephone *telephone, const char *conversation_id, const char *reason, bool was_answered)
{
    struct arena *arena = arena_new();
    json *fields = json_new_object(arena);
    json_set_text(arena, fields, "reason", text_copy(arena, reason));
    json_set_text(arena, fields, "text", "");
    json_set_integer(arena, fields, "until_seq", INT64_MAX);
    struct farewell *farewell = ARENA_NEW(arena, struct farewell);
    *farewell = (struct farewell){arena,
                                  telephone,
                                  {.kind = was_answered ? &input_end : &input_call_cut,
                                   .conversation_id = text_copy(arena, conversation_id),
                                   .fields = fields,
                                   .on_done = on_done,
                                   .user = farewell}};
    telephone->ending_count++;
    dialog_submit(telephone->options.dialog, &farewell->input);
}
