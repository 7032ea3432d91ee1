#include "call/call.h"

#include "base/clock.h"

#include <sys/param.h>

enum { GOODBYE_MS = 6 * SECOND_MS };

static void free_models(void *data)
{
    const struct voice *voice = data;
    detectors_free(voice->detectors);
    intonations_free(voice->intonations);
}

struct voice *voice_new(const struct tool_runtime *runtime, struct dialog *dialog, const struct voice *home)
{
    struct arena *arena = arena_new();
    struct voice *voice = ARENA_NEW(arena, struct voice);
    *voice = (struct voice){.arena = arena,
                            .runtime = runtime,
                            .dialog = dialog,
                            .detectors = home ? home->detectors : detectors_new(runtime->loop),
                            .intonations = home ? home->intonations : intonations_new(runtime->loop),
                            .cache = phrase_cache_new(arena),
                            .is_idle = true};
    if (!home)
        arena_on_free(arena, free_models, voice);
    return voice;
}

void voice_prepare(struct voice *voice)
{
    detectors_prepare(voice->detectors);
}

void voice_watch(struct voice *voice, const char *conversation_id, struct call_health *health)
{
    if (health)
        map_put(&voice->healths, conversation_id, health);
    else
        map_remove(&voice->healths, conversation_id);
}

struct error *voice_check_room(struct arena *arena, const struct voice *voice)
{
    if (voice->is_stopping)
        return error_new(arena, ERROR_UNAVAILABLE, "the server is stopping; try again shortly");
    return voice->call_count < VOICE_MAX_CALLS
               ? NULL
               : error_new(arena, ERROR_UNAVAILABLE, "there are %d calls already; try again", VOICE_MAX_CALLS);
}

static void say_goodbyes(void *voice)
{
    struct voice_call *call;
    LIST_FOREACH (call, &((struct voice *)voice)->calls, link)
        voice_call_tell(call, (struct floor_event){.type = FLOOR_PART, .text = "server_stopped"});
}

static void drop_calls(void *voice)
{
    struct voice_call *call;
    LIST_FOREACH (call, &((struct voice *)voice)->calls, link)
        voice_call_drop(call, "server_stopped", NULL);
}

void voice_stop_within(struct voice *voice, int64_t grace_ms)
{
    if (!voice || voice->is_stopping)
        return;
    voice->is_stopping = true;
    timer_start(&voice->goodbyes, voice->runtime->loop, MAX(grace_ms - GOODBYE_MS, 0), say_goodbyes, voice);
    timer_start(&voice->deadline, voice->runtime->loop, grace_ms, drop_calls, voice);
}

void voice_drain(struct voice *voice)
{
    voice_stop_within(voice, 0);
    if (voice)
        loop_run_until(voice->runtime->loop, &voice->is_idle);
}

void voice_free(struct voice *voice)
{
    if (!voice)
        return;
    timer_close(&voice->goodbyes);
    timer_close(&voice->deadline);
    arena_free(voice->arena);
}
