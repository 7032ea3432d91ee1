#include "conversation/conversation.h"

struct own_input {
    struct dialog_input input;
    struct arena *arena;
    struct dialog *dialog;
    void (*on_done)(void *user, const struct error *error);
    void *user;
};

static void finish(void *data, [[maybe_unused]] const json *answer, const struct error *error)
{
    struct own_input *own = data;
    own->on_done(own->user, error);
    dialog_let_go(own->dialog);
    arena_free(own->arena);
}

void dialog_submit_own(struct dialog *dialog, const struct input_kind *kind, const char *conversation_id,
                       void (*on_done)(void *user, const struct error *error), void *user)
{
    if (dialog->is_draining)
        return;
    struct arena *arena = arena_new();
    struct own_input *own = ARENA_NEW(arena, struct own_input);
    *own = (struct own_input){
        .input = {.kind = kind, .conversation_id = text_copy(arena, conversation_id), .on_done = finish, .user = own},
        .arena = arena,
        .dialog = dialog,
        .on_done = on_done,
        .user = user};
    dialog_hold(dialog);
    dialog_submit(dialog, &own->input);
}
