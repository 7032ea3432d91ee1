/* Fits a result into a limit. */
#pragma once
#include "base/json.h"

/*
 * A result that fits is returned as it is. Any other becomes {"truncated": true, "original_bytes", "start"}, where
 * start keeps the result's shape, its first members and whole characters, within max_bytes.
 */
const json *cap_result(struct arena *arena, const json *result, size_t max_bytes);
