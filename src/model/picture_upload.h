/*
 * For GigaChat, which takes a picture only from its own storage. A request's pictures are put there before it is sent,
 * and deleted after its answer, so that the provider keeps no customer's photo.
 */
#pragma once
#include "model/model.h"

/* Zero it and set the fields above the line. */
struct picture_upload {
    struct arena *arena;
    struct fetcher *fetcher;
    const struct model *model;
    struct model_request *request; /* its pictures get their stored_id */
    /* Runs once, later. status is the provider's, or 0; it is a failure unless picture_upload_is_done. */
    void (*on_done)(void *user, int status);
    void *user;

    struct headers headers;
    struct fetch *fetch;
};

bool picture_upload_is_done(const struct picture_upload *upload);

/* Sends those that are not stored yet, of which there must be one. */
void picture_upload_start(struct picture_upload *upload, struct headers headers);

/* No callback follows. Accepts one that never started. */
void picture_upload_close(struct picture_upload *upload);
