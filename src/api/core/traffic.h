/* The requests under way in the whole server: how many there may be, and what is recorded of each. */
#pragma once
#include "api/core/route.h"

struct traffic *traffic_new(struct arena *arena, const struct api_options *options, const struct server *server);

/* For a request that has been read and may be made. It holds its place until it is answered, even if its client left.
 */
[[nodiscard]] struct error *traffic_admit(struct request *request);

/* For every request, admitted or not. */
void traffic_release(struct request *request);
