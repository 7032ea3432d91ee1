/* A project's file, checked and made into a DuckDB database by a worker. These block. */
#pragma once
#include "base/resource.h"

struct dataset {
    int database;       /* open as long as the compilation's arena lives, so that no later change reaches it */
    const char *tables; /* described for the model */
    bool is_text;       /* and not blank; set even where it is no table */
};

/* config has the settings for a CSV file. An error points at the one that would mend it, if there is one. */
[[nodiscard]] struct error *dataset_open(struct compilation *compilation, const struct project_file *file,
                                         const json *config, struct dataset *out);

/* For a file that no tool reads yet, if its name says that it holds tables. Any text passes. */
[[nodiscard]] struct error *dataset_check_unused(struct compilation *compilation, const struct project_file *file);
