/* What the reader tells the server. The process reads one file and ends, so nothing in it is freed. */
#pragma once
#include "document/document.h"

/* Ends the process. */
[[gnu::noreturn, gnu::format(printf, 1, 2)]] void output_failure(const char *format, ...);
[[gnu::noreturn]] void output_end(void);

void output_item(const json *item);
[[gnu::format(printf, 1, 2)]] void output_note(const char *format, ...);
void output_link(const char *address);

/* One whose text is blank is dropped. */
void output_block(struct document_block block);
size_t output_block_count(void);

/* In NFC, with single spaces and line breaks inside, none at its ends, and no invisible characters. */
char *tidy_text(struct arena *arena, struct slice text);
