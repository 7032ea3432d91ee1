/* A call's end of the server's audio WebSocket. */
#pragma once
#include "base/json.h"

struct audio_link;

struct audio_link_options {
    const char *path;
    /* Neither may free the link. */
    void (*on_audio)(void *user, struct slice samples);
    void (*on_message)(void *user, const json *message);
    /* It has failed, or the server has closed it. Free it now or later. */
    void (*on_closed)(void *user);
    void *user;
};

struct audio_link *audio_link_open(const struct audio_link_options *options);

/* Accepts NULL. */
void audio_link_free(struct audio_link *link);

/* Whether the server ever took it. Accepts NULL. */
bool audio_link_was_open(const struct audio_link *link);

/* Before it is open, sound is dropped and messages wait. Both accept a NULL link. */
void audio_link_send_audio(struct audio_link *link, const int16_t *samples, size_t count);

/* {type, key: value}; key may be NULL, and value is JSON text. */
void audio_link_tell(struct audio_link *link, const char *type, const char *key, const char *value);
