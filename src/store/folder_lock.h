#pragma once
#include "base/arena.h"

/* Whether a server is using this folder of SQLite's. */
bool folder_lock_is_held(struct arena *arena, const char *folder);
