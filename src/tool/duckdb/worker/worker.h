/* The inside of a worker. protocol.h tells how it is started and spoken to. */
#pragma once
#include "base/json.h"

/* It never returns: the sandbox would refuse the program's usual clean-up. */
[[gnu::noreturn]] void worker_run(struct arena *arena, const json *job);
