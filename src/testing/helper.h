/* The model that helps a test: as a judge, and as a user with a goal. These block. */
#pragma once
#include "model/model.h"

struct helper {
    struct arena *arena;
    struct fetcher *fetcher;
    const struct model *model; /* NULL where the test names none and has no agent to borrow one from */
};

/* NULL if the transcript meets the criterion. */
struct error *helper_judge(const struct helper *helper, const char *transcript, const char *criterion);

/* *out is NULL when the user has nothing more to say. */
[[nodiscard]] struct error *helper_play_user(const struct helper *helper, const char *transcript, const char *goal,
                                             const char **out);
