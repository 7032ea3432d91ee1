/* A CSV file, up to the choice of its columns' types. */
#include "fuzz.h"

#include "document/csv/columns.h"

void fuzz(struct arena *arena, struct slice input)
{
    struct csv_import import = {arena, json_new_object(arena), json_new_array(arena), input};
    struct csv_table table;
    if (!text_is_utf8(input) || csv_find_layout(&import) || csv_find_columns(&import, &table))
        return;
    LIST_EACH (column, table.columns)
        assert(*column->name && text_is_utf8(slice_of(column->name)));
    struct csv_reader *reader = csv_read_data(&import);
    for (size_t records = 0; csv_next(reader); records++)
        assert(records <= input.length);
}
