/* Has a worker load a project, and keeps what the server needs of it. No script, and no parser, runs in the server. */
#pragma once
#include "process/child.h"
#include "scenario/language/program.h"

struct loaded_project {
    const json *settings;
    struct map *files;   /* the texts that the worker read, to load another from */
    struct map *vectors; /* likewise, the embeddings that it asked for: in Base64, by their text */
    const json *facts;   /* as engine_facts */
    const json *tests;   /* that part of chatbot.yaml */
    struct map *states;  /* by path, with the themes */
    size_t image_bytes;  /* of the runtime after init, of which each worker has a copy */
};

/* Blocks. settings is {env, secrets, hasModel}, and must last as long as arena. The worker is gone afterwards. */
[[nodiscard]] struct error *loading_check(struct arena *arena, const struct sources *sources, const json *settings,
                                          struct loaded_project *out, struct error **advice);

/* For loading it again: starts a worker, each of whose messages with "ask" goes to loading_answer. */
[[nodiscard]] struct error *loading_start(struct arena *arena, const struct loaded_project *project,
                                          struct child **out);
void loading_answer(struct arena *arena, const struct loaded_project *project, struct child *worker,
                    const json *question);

/* Blocks. A text's vector as a worker takes it, or NULL where there is no model. */
const char *loading_embed(struct arena *arena, struct slice text);

/* Why a worker that has gone did not finish. */
const char *loading_explain_ending(struct arena *arena, struct child_ending ending);
