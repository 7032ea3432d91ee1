/* What the readers of numbers and dates share. */
#pragma once
#include "document/csv/cells.h"

struct scanner {
    const char *at, *end;
};

static inline bool scan_sees_digit(const struct scanner *scanner, size_t ahead)
{
    return (size_t)(scanner->end - scanner->at) > ahead && (unsigned char)(scanner->at[ahead] - '0') < 10;
}

static inline bool scan_byte(struct scanner *scanner, char byte)
{
    bool is_there = scanner->at < scanner->end && *scanner->at == byte;
    scanner->at += is_there;
    return is_there;
}

static inline bool scan_word(struct scanner *scanner, const char *word)
{
    size_t length = csv_match_word((struct slice){scanner->at, scanner->end - scanner->at}, word);
    scanner->at += length;
    return length;
}

/* Reads up to max_digits, and returns how many there were. */
static inline int scan_integer(struct scanner *scanner, int max_digits, int *out)
{
    int count = 0;
    for (*out = 0; count < max_digits && scan_sees_digit(scanner, 0); count++)
        *out = *out * 10 + (*scanner->at++ - '0');
    return count;
}
