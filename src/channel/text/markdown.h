/* A model's Markdown as rich text, by md4c, which is loaded only for a project that has channels. */
#pragma once
#include "channel/text/rich_text.h"

/* Loads the library. */
[[nodiscard]] struct error *markdown_prepare(struct arena *arena);

/* Headings become bold, and lists and tables become lines. HTML stays text. */
struct rich_text rich_text_from_markdown(struct arena *arena, struct slice markdown);
