/*
 * Matches patterns against one message. Nothing backtracks: each element turns the cheapest ways to reach each token
 * into the next such set, and a named pattern is tried once at each token for all the patterns that use it.
 */
#pragma once
#include "scenario/pattern/sieve.h"

enum { MATCH_MAX_TOKENS = 2000 };

struct matcher;

/* What a parse has captured, last first. */
struct trail {
    const struct trail *before, *inner;
    const struct pattern *capture;
    const json *value;
    unsigned start, end;
};

struct match {
    double score; /* 1 for a literal match, and near 0 for a lone *, before weights */
    const struct trail *trail;
};

/* It lives in the message's arena. Compile the patterns first. */
struct matcher *matcher_new(struct message *message, const struct grammar *grammar);

struct sieve *matcher_sieve(struct matcher *matcher);

/* Finds the cheapest parse that covers the whole message. */
bool matcher_run(struct matcher *matcher, const struct pattern *pattern, struct match *out);

/* The message has used up its allowance of work or memory, so a match may have been missed. */
bool matcher_gave_up(const struct matcher *matcher);

/* {tag, pattern, text, words, startPos, endPos, value?, children}, nested. The scripts make $parseTree of it. */
json *match_tree(struct message *message, const struct trail *trail);
