/* The tree of a compiled expression, for what walks it. */
#pragma once
#include "base/template/expression.h"

enum operation {
    LITERAL,
    PATH,
    DEFAULT,
    FILTER,
    CHOICE,
    NOT,
    AND,
    OR,
    IN,
    EQUAL,
    NOT_EQUAL,
    LESS,
    LESS_OR_EQUAL,
    GREATER,
    GREATER_OR_EQUAL,
};

struct expression {
    enum operation operation;
    const json *value; /* a literal, or the array of a path's steps */
    const struct expression *left, *right;
    const struct expression *condition; /* of a choice between them */
    const struct filter *filter;
};
