/* A function as one provider is told of it, under names that the provider accepts; and the way back. */
#pragma once
#include "model/model.h"

struct declaration {
    const struct preset *preset;
    struct slice text;
    int64_t tokens;
    const char *name, *own_name; /* as declared, and as we know it */
    json *own_keys;              /* declared names of properties to ours; only those that differ */
    struct declaration *next;
};

/* The functions whose names or keys differ as declared. It is usually empty. */
struct renamings {
    LIST(const struct declaration *) list;
};

/* Made on first use, and kept with the signature. */
const struct declaration *declaration_of(const struct model *model, struct signature *signature);

/* For a call in the history. */
struct model_tool_call declaration_rename_call(struct arena *arena, const struct preset *preset,
                                               const struct renamings *renamings, struct model_tool_call call);

/* For a call that the model made of this function. */
void declaration_restore_call(struct arena *arena, const struct declaration *declaration, struct model_tool_call *call);
