/* Writes a spreadsheet's sheets as tab-separated text, so that they are typed exactly as a CSV file is. */
#pragma once
#include "base/resource.h"

/*
 * Blocks. *text is a new descriptor with one sheet after another, and job gets "parts": [{name, bytes}]. What was left
 * out is added to notes.
 */
[[nodiscard]] struct error *workbook_to_text(struct arena *arena, const struct project_file *file, json *job,
                                             json *notes, int *text);
