/* What the server has found out about the user: who they are, and the variables that its own calls have set. */
#pragma once
#include "conversation/turn.h"
#include "tool/rules.h"

/* Copies them. Refuses, and changes nothing, if they name another customer than the conversation has. */
[[nodiscard]] struct error *findings_apply(struct turn *turn, const struct findings *findings);
