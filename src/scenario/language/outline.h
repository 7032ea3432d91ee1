/* The shape of a .sc file: lines of "tag: value || key = value", nested by indentation. */
#pragma once
#include "scenario/pattern/pattern.h"

struct line {
    const char *text;    /* trimmed */
    const char *written; /* the same, with the no-break spaces that text has as plain ones */
    unsigned indent, number;
};

/* Lines that are still to be read. Blank ones and comments are left out. */
struct block {
    const char *file;
    const struct line *lines;
    size_t count;
};

enum tag_role { TAG_DECLARATION, TAG_TRIGGER, TAG_REACTION };

enum tag_form {
    TAG_TEXT,       /* a value and parameters, which may go on over deeper lines */
    TAG_CODE,       /* all the deeper lines are JavaScript */
    TAG_LINES,      /* the deeper lines have a syntax of their own */
    TAG_PARAMETERS, /* each deeper line is "key = value" */
    TAG_PARENT,     /* a value and parameters, then tags */
    TAG_CONDITION,  /* an expression, then tags */
};

struct tag {
    const char *name;
    enum tag_role role;
    enum tag_form form;
    const char *parameters; /* their names, between spaces */
    const char *required;   /* likewise */
};

struct entry {
    const struct tag *tag;
    struct place place;
    const char *value;
    json *parameters; /* all are text */
    struct block body;
};

/* Where the faults of reading go. */
struct findings {
    struct arena *arena;
    struct error *errors, *advice;
    size_t count;
};

[[gnu::format(printf, 3, 4)]] void findings_error(struct findings *findings, struct place place, const char *format,
                                                  ...);
[[gnu::format(printf, 3, 4)]] void findings_advise(struct findings *findings, struct place place, const char *format,
                                                   ...);

struct block outline_split(struct arena *arena, const char *file, struct slice text);

/* Takes the next sound entry. False at the end. */
bool outline_next(struct findings *findings, struct block *block, struct entry *out);

/* Takes the next line and those that are indented deeper. */
struct block outline_take_nested(struct block *block);

/* first, then the lines, each on its own line of the file. */
char *outline_join(struct arena *arena, const char *first, unsigned first_number, struct block rest);

/* Splits "value || key = value, key = value", and returns the value. */
const char *outline_split_parameters(struct arena *arena, const char *text, json *parameters);
