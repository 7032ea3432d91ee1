/* Ranks functions for a few words. Each function keeps its own words, so any list of them can be searched as it is. */
#pragma once
#include "tool/tool.h"

/* The stems of its name, its description and its parameters' names, in English and Russian. */
const struct search_entry *search_entry_new(struct arena *arena, const struct signature *signature);

/* The best matches first. A function that shares no word with the query is left out. */
struct functions search_rank(struct arena *arena, const struct functions *functions, const char *query, size_t limit);
