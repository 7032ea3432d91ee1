/*
 * An errand is one thing to get done at a platform, in as many requests as that takes. A kind writes it as steps that
 * only read the last reply and name the next request; the sending, the deadlines and the secrets are handled here.
 */
#pragma once
#include "channel/channel.h"
#include "net/fetch.h"
#include "net/form.h"

enum { POLL_SECONDS = 25 };

enum fault {
    FAULT_NONE,
    FAULT_PASSING, /* nothing has happened, and it may work later */
    FAULT_TOKEN,   /* likewise, once somebody has mended the token */
    FAULT_DOUBT,   /* the message may have been sent */
    FAULT_REFUSED, /* the platform will not take this request */
    FAULT_CLOSED,  /* it will take nothing for this chat */
    FAULT_TOO_LARGE,
};

struct errand;
typedef void errand_step(struct errand *errand);

enum request_role {
    ROLE_ASKS,      /* it is safe to repeat */
    ROLE_DELIVERS,  /* it shows the user a message */
    ROLE_POLLS,     /* the platform may hold it for POLL_SECONDS */
    ROLE_DOWNLOADS, /* its reply is a file, which becomes errand->bytes */
};

struct errand_request {
    const char *method; /* by default POST with a body, and GET without */
    const char *url;
    enum request_role role;
    bool is_anonymous; /* it goes without the kind's token_header */

    /* At most one of these. With a file, form gives the other parts. */
    const json *body, *form;
    const struct form_part *file;
};

/* Zero it and set the fields above the line. Keep it, and what it points to, until on_done or errand_cancel. */
struct errand {
    struct arena *arena;
    struct fetcher *fetcher;
    const struct channel *channel;
    const json *input;
    struct slice bytes;            /* of a file, or of a webhook's request */
    const struct headers *headers; /* of a webhook's request */
    void (*on_done)(void *user);   /* runs once, later */
    void *user;

    json *output;
    enum fault fault;
    const char *error; /* without secrets */
    int64_t retry_after_ms;

    int status;        /* of the last reply */
    const json *reply; /* NULL unless it is JSON */
    errand_step *then;
    enum request_role role;
    struct fetch *fetch;
    struct task finish;
};

void errand_start(struct errand *errand, errand_step *first);

/* No callback follows. Accepts one that is not under way. */
void errand_cancel(struct errand *errand);

/* For steps. then runs if the request succeeds, and may be NULL. A step that asks nothing ends the errand. */
void errand_ask(struct errand *errand, struct errand_request request, errand_step *then);
[[gnu::format(printf, 3, 4)]] void errand_fail(struct errand *errand, enum fault fault, const char *format, ...);

/* Fails it as the last reply's HTTP status says, in the platform's own words. */
void errand_fail_by_status(struct errand *errand, const char *words);

/* The channel's base_url, and then this. */
[[gnu::format(printf, 2, 3)]] const char *errand_url(const struct errand *errand, const char *format, ...);

/* The file to send, as a part of this name. */
const struct form_part *errand_file(struct errand *errand, const char *part_name);

/* The step for a file whose input has its url. */
errand_step errand_download;

/* A number or a string as text, or NULL. */
const char *errand_id(const struct errand *errand, const json *value);
