/* A child's side of child.h. One thread uses it. */
#pragma once
#include "process/wire.h"

enum parent_tie {
    PARENT_DIES_TOGETHER, /* with the server's thread that started it */
    PARENT_OUTLIVED,      /* it has something to finish, and leaves by itself once the socket has closed */
};

/* First of all. name, of at most 15 letters, is what ps shows. */
void parent_attach(const char *name, enum parent_tie tie);

/* If the server has gone, reading will tell. */
void parent_send(const json *message);

/* Blocks until there is a message, and exits if the server has gone. */
json *parent_receive(struct arena *arena);

/* For a child with a loop: parent_read reads once, and is false at the end; parent_next is NULL when none is whole. */
bool parent_read(void);
json *parent_next(struct arena *arena);

/*
 * Forks for each child_copy, and returns only in the copies, each with a socket of its own. The process must have one
 * thread, and SANDBOX_COPY.
 */
void parent_serve_copies(void);
