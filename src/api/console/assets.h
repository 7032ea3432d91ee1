/* The files of the console and the widget, which scripts/build_console.sh compiles into the program. */
#pragma once
#include "base/text.h"

struct request;

struct asset {
    const char *name, *digest;
    struct slice plain, gzipped;
};

/* Ends with one that has no name. */
extern const struct asset embedded_assets[];

/* By its path in the build's output, such as "widget.js". NULL if there is none. */
const struct asset *asset_find(const char *name);

/* Ends the request with the file, gzipped if the client takes that, or with 304 or 404. */
void asset_reply(struct request *request, const char *name, const char *cache_control);
