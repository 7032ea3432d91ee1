/*
 * What the server and a scenario's worker say to each other.
 *
 * To the worker                       From it
 *   {env, secrets, hasModel}            {errors, advice, facts, states, tests, image_bytes}, once the project is loaded
 *   a turn's input, to a copy           {output} or {failure}; js/types.d.ts has the shapes
 *   {answer} or {errors}                {ask, request}: "file" while it loads, or a service of js/host.js
 *   {}, when it may go on               {claim}: the bytes that its turn is about to hold
 *
 * The worker that loads the project runs no turn. It stays as the original that the others are copied from.
 */
#pragma once
#include "base/json.h"

#define SCENARIO_WORKER_COMMAND "scenario-worker"

/* What a turn may hold without a claim, and the most that it can claim. */
enum { TURN_FREE_BYTES = 4 * 1024 * 1024, TURN_MAX_BYTES = 128 * 1024 * 1024 };

/* As [{code, message, pointer, file, line}]. */
json *protocol_write_errors(struct arena *arena, const struct error *errors);
struct error *protocol_read_errors(struct arena *arena, const json *list);

/* answer may be NULL. */
json *protocol_answer(struct arena *arena, const json *answer, const struct error *error);

/* The service "zone", since a worker cannot read the files of time zones. */
[[nodiscard]] struct error *protocol_zone_offset(struct arena *arena, const json *request, json **out);
