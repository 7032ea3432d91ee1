#include "tool/duckdb/worker/values.h"

#include "tool/duckdb/worker/printing.h"
#include "tool/table.h"

#include <math.h>
#include <string.h>

struct values {
    struct arena *arena;
    struct duck_type *type;
    enum duck_type_id id, stored_as;
    const char *data;
    const uint64_t *validity;
    const char *name; /* of a struct's member */
    bool is_json;
    LIST(struct values *) children;
};

struct stored_string {
    uint32_t length;
    char inlined[4]; /* up to 12 bytes run on over the pointer */
    const char *pointer;
};

struct stored_list {
    uint64_t offset, length;
};

#define STORED(type, values, row) (((const type *)(values)->data)[row])

static void destroy_type(void *values)
{
    duck.destroy_logical_type(&((struct values *)values)->type);
}

struct values *values_open(struct arena *arena, struct duck_vector *vector)
{
    struct values *values = ARENA_NEW(arena, struct values);
    struct duck_type *type = duck.vector_get_column_type(vector);
    enum duck_type_id id = duck.get_type_id(type);
    *values = (struct values){.arena = arena,
                              .type = type,
                              .id = id,
                              .stored_as = id == DUCK_DECIMAL ? duck.decimal_internal_type(type)
                                           : id == DUCK_ENUM  ? duck.enum_internal_type(type)
                                                              : id,
                              .data = duck.vector_get_data(vector),
                              .validity = duck.vector_get_validity(vector),
                              .is_json = text_equal(duck_take_text(arena, duck.logical_type_get_alias(type)), "JSON")};
    arena_on_free(arena, destroy_type, values);
    if (id == DUCK_LIST || id == DUCK_MAP)
        LIST_PUSH(arena, values->children, values_open(arena, duck.list_vector_get_child(vector)));
    if (id == DUCK_ARRAY)
        LIST_PUSH(arena, values->children, values_open(arena, duck.array_vector_get_child(vector)));
    for (uint64_t i = 0; (id == DUCK_STRUCT || id == DUCK_UNION) && i < duck.struct_type_child_count(type); i++) {
        struct values *member = values_open(arena, duck.struct_vector_get_child(vector, i));
        member->name = duck_take_text(arena, duck.struct_type_child_name(type, i));
        LIST_PUSH(arena, values->children, member);
    }
    return values;
}

static __int128 integer_at(const struct values *values, uint64_t row)
{
    switch (values->stored_as) {
    case DUCK_TINYINT:
        return STORED(int8_t, values, row);
    case DUCK_SMALLINT:
        return STORED(int16_t, values, row);
    case DUCK_INTEGER:
        return STORED(int32_t, values, row);
    case DUCK_BIGINT:
        return STORED(int64_t, values, row);
    case DUCK_UTINYINT:
        return STORED(uint8_t, values, row);
    case DUCK_USMALLINT:
        return STORED(uint16_t, values, row);
    case DUCK_UINTEGER:
        return STORED(uint32_t, values, row);
    case DUCK_UBIGINT:
        return STORED(uint64_t, values, row);
    default: {
        __int128 huge;
        memcpy(&huge, values->data + row * sizeof huge, sizeof huge); /* it is aligned only as its halves are */
        return huge;
    }
    }
}

static json *read_exact_number(const struct values *values, uint64_t row)
{
    __int128 number = integer_at(values, row);
    bool is_negative = number < 0 && values->id != DUCK_UHUGEINT;
    unsigned scale = values->id == DUCK_DECIMAL ? duck.decimal_scale(values->type) : 0;
    unsigned __int128 magnitude = is_negative ? -(unsigned __int128)number : (unsigned __int128)number;
    return json_new_digits(values->arena, print_decimal(values->arena, magnitude, is_negative, scale));
}

static json *read_float(const struct values *values, uint64_t row)
{
    struct arena *arena = values->arena;
    double number = values->id == DUCK_FLOAT ? STORED(float, values, row) : STORED(double, values, row);
    if (!isfinite(number))
        return json_new_text(arena, isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity");
    return values->id == DUCK_FLOAT ? json_new_digits(arena, text_of_real(arena, number, true))
                                    : json_new_number(arena, number);
}

static json *read_string(const struct values *values, uint64_t row, size_t *room)
{
    enum { INLINED_BYTES = 12, LONGEST_CHARACTER = 4 };
    const struct stored_string *stored = &STORED(struct stored_string, values, row);
    const char *inlined = (const char *)stored + offsetof(struct stored_string, inlined);
    struct slice bytes = {stored->length <= INLINED_BYTES ? inlined : stored->pointer, stored->length};
    /* JSON may shrink when it is written again, so a part of it could pass for the whole. */
    if (values->is_json)
        return table_json(values->arena, bytes);
    if (bytes.length > *room + LONGEST_CHARACTER)
        bytes.length = *room + LONGEST_CHARACTER;
    *room -= bytes.length < *room ? bytes.length : *room;
    if (values->id == DUCK_BIT)
        return json_new_text(values->arena, print_bits(values->arena, bytes));
    return values->id == DUCK_BLOB ? table_binary(values->arena, bytes) : table_text(values->arena, bytes);
}

static const char *print_other(const struct values *values, uint64_t row)
{
    struct arena *arena = values->arena;
    switch (values->id) {
    case DUCK_DATE:
        return print_date(arena, STORED(int32_t, values, row));
    case DUCK_TIME:
        return print_time(arena, STORED(int64_t, values, row), MICROSECONDS);
    case DUCK_TIME_NS:
        return print_time(arena, STORED(int64_t, values, row), NANOSECONDS);
    case DUCK_TIME_TZ:
        return print_zoned_time(arena, STORED(uint64_t, values, row));
    case DUCK_TIMESTAMP_S:
        return print_timestamp(arena, STORED(int64_t, values, row), 1, "");
    case DUCK_TIMESTAMP_MS:
        return print_timestamp(arena, STORED(int64_t, values, row), 1000, "");
    case DUCK_TIMESTAMP:
        return print_timestamp(arena, STORED(int64_t, values, row), MICROSECONDS, "");
    case DUCK_TIMESTAMP_NS:
        return print_timestamp(arena, STORED(int64_t, values, row), NANOSECONDS, "");
    case DUCK_TIMESTAMP_TZ:
        return print_timestamp(arena, STORED(int64_t, values, row), MICROSECONDS, "Z");
    case DUCK_INTERVAL:
        return print_interval(arena, STORED(struct interval, values, row));
    case DUCK_UUID:
        return print_uuid(arena, integer_at(values, row));
    case DUCK_ENUM:
        return duck_take_text(arena, duck.enum_dictionary_value(values->type, integer_at(values, row)));
    default:
        return NULL;
    }
}

static json *read_value(const struct values *values, uint64_t row, size_t *room);

static json *read_list(const struct values *values, struct stored_list list, size_t *room)
{
    json *array = json_new_array(values->arena);
    for (uint64_t i = 0; i < list.length && *room; i++)
        if (!json_push(values->arena, array, read_value(values->children.items[0], list.offset + i, room)))
            return NULL;
    return array;
}

static json *read_map(const struct values *values, struct stored_list list, size_t *room)
{
    const struct values *entries = values->children.items[0];
    json *object = json_new_object(values->arena);
    for (uint64_t i = 0; i < list.length && *room; i++) {
        json *key = read_value(entries->children.items[0], list.offset + i, room);
        json *value = read_value(entries->children.items[1], list.offset + i, room);
        if (!key || !value)
            return NULL;
        json_add(values->arena, object, json_to_text(values->arena, key), value);
    }
    return object;
}

/* The members of a row such as (1, 'a') have no names. */
static json *read_struct(const struct values *values, uint64_t row, size_t *room)
{
    bool has_names = values->children.count && *values->children.items[0]->name;
    json *members = has_names ? json_new_object(values->arena) : json_new_array(values->arena);
    LIST_EACH (member, values->children) {
        json *value = read_value(*member, row, room);
        if (!value)
            return NULL;
        if (has_names)
            json_add(values->arena, members, slice_of((*member)->name), value);
        else
            json_push(values->arena, members, value);
    }
    return members;
}

static json *read_value(const struct values *values, uint64_t row, size_t *room)
{
    *room -= *room > 0;
    if (values->validity && !(values->validity[row / 64] >> row % 64 & 1))
        return json_new_null(values->arena);
    switch (values->id) {
    case DUCK_BOOLEAN:
        return json_new_boolean(values->arena, STORED(uint8_t, values, row));
    case DUCK_TINYINT ... DUCK_UBIGINT:
    case DUCK_HUGEINT:
    case DUCK_UHUGEINT:
    case DUCK_DECIMAL:
        return read_exact_number(values, row);
    case DUCK_FLOAT:
    case DUCK_DOUBLE:
        return read_float(values, row);
    case DUCK_VARCHAR:
    case DUCK_BLOB:
    case DUCK_BIT:
        return read_string(values, row, room);
    case DUCK_LIST:
        return read_list(values, STORED(struct stored_list, values, row), room);
    case DUCK_MAP:
        return read_map(values, STORED(struct stored_list, values, row), room);
    case DUCK_STRUCT:
        return read_struct(values, row, room);
    case DUCK_ARRAY: {
        uint64_t size = duck.array_type_array_size(values->type);
        return read_list(values, (struct stored_list){row * size, size}, room);
    }
    case DUCK_UNION: /* its first member tells which of the others is set */
        return read_value(values->children.items[1 + integer_at(values->children.items[0], row)], row, room);
    default:
        return json_new_text(values->arena, print_other(values, row));
    }
}

json *values_read(const struct values *values, uint64_t row, size_t max_bytes)
{
    size_t room = max_bytes + 1;
    return read_value(values, row, &room);
}
