/* How much room the store has left. As its disk fills, guests are refused first, and the owner last. */
#pragma once
#include "store/store.h"

enum store_room {
    STORE_HAS_ROOM,
    STORE_NEARLY_FULL, /* guests must add nothing */
    STORE_FULL,        /* what is left is for turns under way, and for signing in, erasing and revoking */
};

enum store_room store_room(struct store *store);

/* NULL for STORE_HAS_ROOM. */
struct error *store_room_error(struct arena *arena, enum store_room room);
