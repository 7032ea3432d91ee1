/* What one guest may send: how often, and how much at once. */
#pragma once
#include "api/core/route.h"

/* Counts one use of a rate in settings.guest_limits, by the client's address. */
[[nodiscard]] struct error *guest_limits_use(struct request *request, const char *limit);

/* For a request that has passed access_check. Counts it against its route's rate, if it is a guest's or has no key. */
[[nodiscard]] struct error *guest_limits_check_rate(struct request *request);

/* Enough for the longest message or parameters, however their JSON is escaped. */
size_t guest_limits_max_body_bytes(const struct request *request);

/* Once the body has been read. Anyone but a guest passes. */
[[nodiscard]] struct error *guest_limits_check_body(struct request *request);

/* What the daily limits count by; NULL unless it is a guest's request. */
const char *guest_limits_address(const struct request *request);
