/* Rules out, in a few bit tests, the patterns that need a word which the message lacks. That is nearly all of them. */
#pragma once
#include "scenario/pattern/pattern.h"

struct sieve;

/* It lives in the message's arena. */
struct sieve *sieve_new(struct message *message, const struct grammar *grammar);

/* False only where the pattern can match no part of the message. */
bool sieve_passes(struct sieve *sieve, const struct pattern *pattern);
