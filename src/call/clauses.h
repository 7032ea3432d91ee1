/* Cuts a message that arrives in pieces into what is synthesised at once: its first clause, and then its sentences. */
#pragma once
#include "call/prose.h"

enum { CLAUSE_MAX_CHARACTERS = 240 };

/* Zero it and set the fields above the line. */
struct clauses {
    /* Plain text with a letter or a digit in it. It must not call the functions below. */
    void (*on_clause)(void *user, struct slice text);
    void *user;

    struct prose prose;
    struct buffer plain;
    bool has_begun;
};

void clauses_add(struct clauses *clauses, struct slice markdown);

/* Whether the text so far ends in a full stop, which may yet turn out to be that of "example.com". */
bool clauses_may_be_complete(const struct clauses *clauses);

/* No more has come, so that full stop ends a sentence. */
void clauses_pause(struct clauses *clauses);

/* Both make it ready for another message. */
void clauses_finish(struct clauses *clauses);
void clauses_discard(struct clauses *clauses);
