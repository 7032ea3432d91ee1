/* Spoken conversations. A line carries audio and the JSON messages of docs/voice.md; all turn-taking is here. */
#pragma once
#include "call/health.h"
#include "conversation/dialog.h"

enum { VOICE_MAX_CALLS = 5000 };

/* The calls of one workspace. */
struct voice;

/* All are borrowed. With a home, it shares that one's speech detector. */
struct voice *voice_new(const struct tool_runtime *runtime, struct dialog *dialog, const struct voice *home);

/* Loads the speech detector, so that the first caller does not wait for it. */
void voice_prepare(struct voice *voice);

/* The call of this conversation keeps health up to date. Both are borrowed until it is called again with NULL. */
void voice_watch(struct voice *voice, const char *conversation_id, struct call_health *health);

/* Takes no more calls. Those that would outlast the grace hear a goodbye and end. Accepts NULL. */
void voice_stop_within(struct voice *voice, int64_t grace_ms);

/* Blocks until no call is left. Their conversations end only if the dialog is drained afterwards. Accepts NULL. */
void voice_drain(struct voice *voice);

/* Drain first. Accepts NULL. */
void voice_free(struct voice *voice);

struct voice_line {
    const char *conversation_id;
    const char *user_token; /* for tools with passthrough auth; may be NULL */
    unsigned sample_rate;   /* 8000 or 16000 */
    bool is_phone, is_guest;

    void (*send_audio)(void *user, struct slice audio);
    void (*send_text)(void *user, struct slice message);
    bool (*admits_remark)(void *user);
    void (*on_close)(void *user); /* runs once, later; the call is gone afterwards */
    void *user;
};

struct voice_call;

/* NULL if another call can be taken now. */
[[nodiscard]] struct error *voice_check_room(struct arena *arena, const struct voice *voice);

/* What the line points to is borrowed until on_close. */
struct voice_call *voice_call_open(struct voice *voice, const struct voice_line *line);

/* What the other end has sent. A fault in it ends the call. */
void voice_call_take_audio(struct voice_call *call, struct slice audio);
void voice_call_take_text(struct voice_call *call, struct slice text);

/* Ends the call without a goodbye, and its conversation for this reason. The line is told of the error, if any. */
void voice_call_drop(struct voice_call *call, const char *reason, const struct error *error);
