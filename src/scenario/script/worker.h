/* The inside of a scenario's worker. protocol.h tells how it is spoken to. */
#pragma once
#include "base/arena.h"

[[gnu::noreturn]] void scenario_worker_run(struct arena *arena);
