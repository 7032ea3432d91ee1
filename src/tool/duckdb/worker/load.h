#pragma once
#include "document/csv/import.h"
#include "tool/duckdb/worker/library.h"

/* Makes a table of the import's text. */
[[nodiscard]] struct error *load_csv(struct csv_import *import, struct duck_connection *connection, const char *name);
