#include "document/csv/scanner.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum { LONGEST_NUMBER_BYTES = 80, PHONE_DIGITS = 7 };

struct digits {
    char text[LONGEST_NUMBER_BYTES];
    int count;
};

static int scan_digits(struct scanner *scanner, struct digits *digits)
{
    int before = digits->count;
    while (scan_sees_digit(scanner, 0))
        digits->text[digits->count++] = *scanner->at++;
    return digits->count - before;
}

static bool scan_minus(struct scanner *scanner)
{
    return scan_byte(scanner, '-') || scan_word(scanner, "−") || scan_word(scanner, "–");
}

static const char *scan_unit(struct scanner *scanner, bool is_after)
{
    /* Signs may stand on either side. Excel writes ? for the rouble's sign in windows-1251. */
    static const char *const signs[] = {"$", "€", "£", "₽", "₸", "₴"};
    static const char *const words[] = {"%",   "руб.", "руб", "р.", "rub", "usd", "eur",
                                        "шт.", "шт",   "pcs", "кг", "kg",  "?"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (scan_word(scanner, signs[i]))
            return signs[i];
    for (size_t i = 0; is_after && i < COUNT_OF(words); i++)
        if (scan_word(scanner, words[i]))
            return words[i];
    return NULL;
}

/* 1 234 567, with one kind of separator and groups of three. */
static bool scan_whole(struct scanner *scanner, char other_mark, struct digits *digits, struct csv_number *out)
{
    int first = scan_digits(scanner, digits);
    char separator = scan_sees_digit(scanner, 1) ? *scanner->at : '\0';
    if (separator != ' ' && separator != '\'' && separator != other_mark)
        return true;
    if (first < 1 || first > 3 || *digits->text == '0')
        return false;
    out->has_mark = out->is_grouped_by_mark = separator == other_mark;
    while (scan_sees_digit(scanner, 1) && scan_byte(scanner, separator))
        if (scan_digits(scanner, digits) != 3)
            return false;
    return true;
}

/* 12E3 is more likely an article's code, so an exponent needs a sign or a fraction before it. */
static bool scan_exponent(struct scanner *scanner, bool has_fraction, int *exponent)
{
    struct scanner ahead = *scanner;
    if (!scan_byte(&ahead, 'e') && !scan_byte(&ahead, 'E'))
        return false;
    bool is_negative = scan_byte(&ahead, '-');
    if ((!is_negative && !scan_byte(&ahead, '+') && !has_fraction) || !scan_integer(&ahead, 3, exponent))
        return false;
    *exponent = is_negative ? -*exponent : *exponent;
    *scanner = ahead;
    return true;
}

/* False where the digits are more than DuckDB's widest number holds. */
static bool set_value(const struct digits *digits, int scale, bool is_negative, struct csv_number *out)
{
    int zeros = 0;
    while (zeros < digits->count && digits->text[zeros] == '0')
        zeros++;
    if (digits->count - zeros > CSV_MAX_DIGITS)
        return false;
    for (int i = zeros; i < digits->count; i++)
        out->digits = out->digits * 10 + (digits->text[i] - '0');
    out->digits = is_negative ? -out->digits : out->digits;
    out->scale = scale;
    out->whole_digits = MAX(digits->count - zeros - scale, 0);
    return true;
}

bool csv_read_number(struct slice text, int reading, struct csv_number *out)
{
    if (text.length > LONGEST_NUMBER_BYTES)
        return false;
    struct scanner scanner = {text.data, text.data + text.length};
    struct digits digits;
    digits.count = 0;
    *out = (struct csv_number){0};
    bool is_bracketed = false, is_negative = false, has_plus = false;
    if (!scan_sees_digit(&scanner, 0)) {
        is_bracketed = scan_byte(&scanner, '(');
        is_negative = scan_minus(&scanner);
        has_plus = !is_negative && scan_byte(&scanner, '+');
        if ((out->unit = scan_unit(&scanner, false)))
            scan_byte(&scanner, ' ');
        is_negative = is_negative || scan_minus(&scanner);
    }
    if (!scan_whole(&scanner, reading == DECIMAL_POINT ? ',' : '.', &digits, out))
        return false;
    int whole = digits.count, exponent = 0;
    int fraction = scan_sees_digit(&scanner, 1) && scan_byte(&scanner, reading == DECIMAL_POINT ? '.' : ',')
                       ? scan_digits(&scanner, &digits)
                       : 0;
    if (!digits.count)
        return false;
    bool has_exponent = scan_exponent(&scanner, fraction, &exponent);
    /* As accountants write a debt. Without a fraction, (495) is a dialling code. */
    bool is_debt = is_bracketed ? scan_byte(&scanner, ')') : scan_byte(&scanner, '-');
    if ((is_bracketed && !is_debt) || (is_debt && (is_negative || !fraction)))
        return false;
    if (scanner.at < scanner.end && !out->unit) {
        scan_byte(&scanner, ' ');
        out->unit = scan_unit(&scanner, true);
    }
    if (scanner.at < scanner.end)
        return false;
    bool fits = set_value(&digits, fraction - exponent, is_negative || is_debt, out);
    out->has_mark |= fraction > 0;
    bool is_too_long = out->digits > INT64_MAX || out->digits < INT64_MIN;
    out->is_code = !fits || (whole > 1 && *digits.text == '0') ||
                   (!fraction && !has_exponent && (is_too_long || (has_plus && whole >= PHONE_DIGITS)));
    return true;
}

double csv_number_as_double(const struct csv_number *number)
{
    char digits[56], *end = digits + sizeof digits - 16, *at = end;
    for (__int128 rest = number->digits < 0 ? -number->digits : number->digits; rest || at == end; rest /= 10)
        *--at = (char)('0' + rest % 10);
    snprintf(end, 16, "e%d", -number->scale);
    return number->digits < 0 ? -strtod(at, NULL) : strtod(at, NULL);
}

double csv_number_roughly(const struct csv_number *number)
{
    return number->scale ? (double)number->digits * exp10(-number->scale) : (double)number->digits;
}
