#include "base/template/expression.h"

#include "base/template/expression_inner.h"
#include "base/template/filters.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* After the first error every step still returns a node, so that only the entry point checks. */
struct parser {
    struct arena *arena;
    const char *next;
    const json *names;
    unsigned depth;
    struct error *error;
};

static const struct expression *make(struct parser *parser, struct expression node)
{
    return memcpy(ARENA_NEW(parser->arena, struct expression), &node, sizeof node);
}

static void fail(struct parser *parser, const char *message)
{
    if (!parser->error)
        parser->error = error_new(parser->arena, ERROR_INVALID, "%s", message);
    parser->next = "";
}

static void expected(struct parser *parser, const char *what)
{
    fail(parser, *parser->next ? text_format(parser->arena, "expected %s before \"%s\"", what,
                                             text_excerpt(parser->arena, slice_of(parser->next), 24))
                               : text_format(parser->arena, "expected %s at the end", what));
}

static bool is_name_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

static void skip_spaces(struct parser *parser)
{
    parser->next += strspn(parser->next, " \t\r\n");
}

static bool accept(struct parser *parser, const char *token)
{
    skip_spaces(parser);
    size_t length = strlen(token);
    if (strncmp(parser->next, token, length) != 0 || (is_name_byte(*token) && is_name_byte(parser->next[length])))
        return false;
    parser->next += length;
    return true;
}

static void require(struct parser *parser, const char *token)
{
    if (!accept(parser, token))
        expected(parser, text_format(parser->arena, "\"%s\"", token));
}

static json *parse_name(struct parser *parser)
{
    struct slice name = {parser->next, 0};
    /* There is no subtraction, so a hyphen inside a name, as in args.first-name, is part of it. */
    while (is_name_byte(name.data[name.length]) || (name.length && name.data[name.length] == '-'))
        name.length++;
    parser->next += name.length;
    if (!name.length)
        expected(parser, "a name, a number or quoted text");
    return json_new_text(parser->arena, slice_copy(parser->arena, name));
}

static json *parse_string(struct parser *parser)
{
    struct buffer text = {.arena = parser->arena};
    char quote = *parser->next++;
    for (; *parser->next && *parser->next != quote; parser->next++) {
        if (*parser->next == '\\' && parser->next[1])
            parser->next++;
        buffer_add_byte(&text, *parser->next);
    }
    if (*parser->next)
        parser->next++;
    else
        fail(parser, "the closing quote is missing");
    return json_new_slice(parser->arena, buffer_slice(&text));
}

/* NULL where no literal stands. */
static json *parse_scalar(struct parser *parser)
{
    skip_spaces(parser);
    const char *start = parser->next;
    if (*start == '"' || *start == '\'')
        return parse_string(parser);
    if (isdigit((unsigned char)start[*start == '-'])) {
        struct slice digits = {start, 1 + strspn(start + 1, "0123456789.")};
        json *number = json_parse_or_null(parser->arena, digits);
        if (number)
            parser->next += digits.length;
        else
            expected(parser, "a number or quoted text");
        return number;
    }
    if (accept(parser, "true") || accept(parser, "false"))
        return json_new_boolean(parser->arena, *start == 't');
    return accept(parser, "null") ? json_new_null(parser->arena) : NULL;
}

static json *require_scalar(struct parser *parser)
{
    json *value = parse_scalar(parser);
    if (!value)
        expected(parser, "a number or quoted text");
    return value;
}

static void check_path(struct parser *parser, const json *steps)
{
    const json *allowed = parser->names;
    struct buffer path = {.arena = parser->arena};
    JSON_EACH (step, steps) {
        if (!json_is_object(allowed))
            return;
        const char *name = json_to_text(parser->arena, step.value).data;
        buffer_join(&path, ".", name);
        if (json_get(allowed, name)) {
            allowed = json_get(allowed, name);
            continue;
        }
        struct buffer known = {.arena = parser->arena};
        struct suggestion suggestion = {.typed = name};
        JSON_EACH (member, allowed) {
            buffer_join(&known, ", ", member.key);
            suggestion_offer(&suggestion, member.key);
        }
        const char *advice = suggestion.best ? text_format(parser->arena, "did you mean \"%s\"?", suggestion.best)
                             : known.length  ? text_format(parser->arena, "use one of: %s", buffer_text(&known))
                                             : "declare it first";
        fail(parser, text_format(parser->arena, "\"%s\" is unknown here; %s", buffer_text(&path), advice));
        return;
    }
}

static const struct expression *parse_path(struct parser *parser)
{
    json *steps = json_new_array(parser->arena);
    json_push(parser->arena, steps, parse_name(parser));
    while (*parser->next == '.' || *parser->next == '[') {
        if (*parser->next++ == '.') {
            json_push(parser->arena, steps, parse_name(parser));
        } else {
            json_push(parser->arena, steps, require_scalar(parser));
            require(parser, "]");
        }
    }
    check_path(parser, steps);
    return make(parser, (struct expression){PATH, .value = steps});
}

static const struct expression *parse_choice(struct parser *parser);

static const struct expression *parse_primary(struct parser *parser)
{
    if (accept(parser, "(")) {
        const struct expression *inner = parse_choice(parser);
        require(parser, ")");
        return inner;
    }
    if (accept(parser, "[")) {
        json *items = json_new_array(parser->arena);
        if (!accept(parser, "]")) {
            do
                json_push(parser->arena, items, require_scalar(parser));
            while (accept(parser, ","));
            require(parser, "]");
        }
        return make(parser, (struct expression){LITERAL, .value = items});
    }
    json *literal = parse_scalar(parser);
    return literal ? make(parser, (struct expression){LITERAL, .value = literal}) : parse_path(parser);
}

static const struct expression *parse_filter(struct parser *parser, const struct expression *value)
{
    struct expression node = {.operation = FILTER, .left = value};
    skip_spaces(parser);
    struct error *error = filter_find(parser->arena, json_text(parse_name(parser)), &node.filter);
    if (!error && accept(parser, "(") && !accept(parser, ")")) {
        node.right = parse_choice(parser);
        require(parser, ")");
        error = node.right->operation == LITERAL ? filter_check_argument(parser->arena, node.filter, node.right->value)
                                                 : NULL;
    }
    if (error)
        fail(parser, error->message);
    return make(parser, node);
}

static const struct expression *parse_filtered(struct parser *parser)
{
    const struct expression *value = parse_primary(parser);
    for (skip_spaces(parser); parser->next[0] == '|' && parser->next[1] != '|'; skip_spaces(parser)) {
        parser->next++;
        if (!accept(parser, "default")) {
            value = parse_filter(parser, value);
            continue;
        }
        require(parser, "(");
        value = make(parser, (struct expression){DEFAULT, .left = value, .right = parse_choice(parser)});
        require(parser, ")");
    }
    return value;
}

static const struct expression *parse_comparison(struct parser *parser)
{
    static const struct {
        const char *token;
        enum operation operation;
    } comparisons[] = {{"==", EQUAL},  {"!=", NOT_EQUAL}, {"<=", LESS_OR_EQUAL}, {">=", GREATER_OR_EQUAL}, {"<", LESS},
                       {">", GREATER}, {"in", IN}};
    const struct expression *left = parse_filtered(parser);
    for (size_t i = 0; i < COUNT_OF(comparisons); i++)
        if (accept(parser, comparisons[i].token))
            return make(parser,
                        (struct expression){comparisons[i].operation, .left = left, .right = parse_filtered(parser)});
    if (accept(parser, "not")) {
        require(parser, "in");
        left = make(parser, (struct expression){IN, .left = left, .right = parse_filtered(parser)});
        return make(parser, (struct expression){NOT, .left = left});
    }
    if (*parser->next == '=')
        fail(parser, "write == to compare");
    return left;
}

static const struct expression *parse_not(struct parser *parser)
{
    if (++parser->depth > EXPRESSION_MAX_DEPTH)
        fail(parser,
             text_format(parser->arena, "the expression is nested deeper than %d levels", EXPRESSION_MAX_DEPTH));
    const struct expression *result = accept(parser, "not") || accept(parser, "!")
                                          ? make(parser, (struct expression){NOT, .left = parse_not(parser)})
                                          : parse_comparison(parser);
    parser->depth--;
    return result;
}

static const struct expression *parse_and(struct parser *parser)
{
    const struct expression *left = parse_not(parser);
    while (accept(parser, "and") || accept(parser, "&&"))
        left = make(parser, (struct expression){AND, .left = left, .right = parse_not(parser)});
    return left;
}

static const struct expression *parse_or(struct parser *parser)
{
    const struct expression *left = parse_and(parser);
    while (accept(parser, "or") || accept(parser, "||"))
        left = make(parser, (struct expression){OR, .left = left, .right = parse_and(parser)});
    return left;
}

static const struct expression *parse_choice(struct parser *parser)
{
    struct expression node = {.operation = CHOICE, .left = parse_or(parser)};
    if (!accept(parser, "if"))
        return node.left;
    node.condition = parse_or(parser);
    parser->depth++;
    node.right = accept(parser, "else") ? parse_choice(parser) : NULL;
    parser->depth--;
    return make(parser, node);
}

struct error *expression_compile(struct arena *arena, struct slice text, const json *names,
                                 const struct expression **out)
{
    if (text.length > EXPRESSION_MAX_BYTES)
        return error_new(arena, ERROR_INVALID, "the expression is longer than %d bytes", EXPRESSION_MAX_BYTES);
    struct parser parser = {.arena = arena, .next = slice_copy(arena, text), .names = names};
    *out = parse_choice(&parser);
    if (*parser.next)
        expected(&parser, "\"and\", \"or\" or a comparison");
    return parser.error;
}

static const json *follow_path(struct arena *arena, const json *steps, const json *value)
{
    JSON_EACH (step, steps) {
        struct slice name = json_to_text(arena, step.value);
        int64_t index;
        value = json_is_array(value) && text_to_integer(name.data, &index) ? json_at(value, index)
                                                                           : json_get_slice(value, name);
    }
    return value;
}

static bool is_truthy(const json *value)
{
    return json_is_true(value) || json_number(value) != 0 || json_slice(value).length || json_count(value);
}

/* Call parameters often arrive as text, so "5" beside a number is read as a number. */
static const json *as_type_of(struct arena *arena, const json *value, const json *other)
{
    bool convertible = json_is_string(value) && (json_is_number(other) || json_type(other) == JSON_BOOLEAN);
    const json *converted = convertible ? json_parse_or_null(arena, json_slice(value)) : NULL;
    return json_type(converted) == json_type(other) && converted ? converted : value;
}

static bool are_equal(struct arena *arena, const json *left, const json *right)
{
    return (json_is_nothing(left) && json_is_nothing(right)) ||
           json_equal(as_type_of(arena, left, right), as_type_of(arena, right, left));
}

static bool contains(struct arena *arena, const json *whole, const json *part)
{
    if (json_is_string(whole))
        return json_slice(part).length && strstr(json_text(whole), json_text(part));
    JSON_EACH (member, whole)
        if (member.key ? text_equal(member.key, json_text(part)) : are_equal(arena, member.value, part))
            return true;
    return false;
}

static bool compare(struct arena *arena, enum operation operation, const json *left, const json *right)
{
    if (operation == IN)
        return contains(arena, right, left);
    if (operation == EQUAL || operation == NOT_EQUAL)
        return are_equal(arena, left, right) == (operation == EQUAL);
    left = as_type_of(arena, left, right);
    right = as_type_of(arena, right, left);
    int order;
    if (json_is_number(left) && json_is_number(right))
        order = json_compare_numbers(left, right);
    else if (json_is_string(left) && json_is_string(right))
        order = strcmp(json_text(left), json_text(right));
    else
        return false;
    if (order == 0)
        return operation == LESS_OR_EQUAL || operation == GREATER_OR_EQUAL;
    return (order < 0) == (operation == LESS || operation == LESS_OR_EQUAL);
}

const json *expression_evaluate(struct arena *arena, const struct expression *expression, const json *context)
{
    if (expression->operation == LITERAL)
        return expression->value;
    if (expression->operation == PATH)
        return follow_path(arena, expression->value, context);
    if (expression->operation == CHOICE) {
        const struct expression *chosen =
            expression_holds(arena, expression->condition, context) ? expression->left : expression->right;
        return chosen ? expression_evaluate(arena, chosen, context) : NULL;
    }
    const json *left = expression_evaluate(arena, expression->left, context);
    if (expression->operation == NOT)
        return json_new_boolean(arena, !is_truthy(left));
    const json *right = expression->right ? expression_evaluate(arena, expression->right, context) : NULL;
    switch (expression->operation) {
    case FILTER:
        return filter_apply(arena, expression->filter, left, right, context);
    case DEFAULT:
        return json_is_nothing(left) || text_equal(json_text(left), "") ? right : left;
    case AND:
        return is_truthy(left) ? right : left;
    case OR:
        return is_truthy(left) ? left : right;
    default:
        return json_new_boolean(arena, compare(arena, expression->operation, left, right));
    }
}

bool expression_holds(struct arena *arena, const struct expression *expression, const json *context)
{
    return !expression || is_truthy(expression_evaluate(arena, expression, context));
}

static void list_paths(struct arena *arena, const struct expression *expression, json *paths, bool needed)
{
    if (!expression)
        return;
    if (expression->operation == PATH) {
        const char *first = json_text(json_at(expression->value, 0)),
                   *second = json_text(json_at(expression->value, 1));
        const char *path = second ? text_format(arena, "%s.%s", first, second) : first;
        json_set_boolean(arena, paths, path, needed || json_is_true(json_get(paths, path)));
    }
    needed &= expression->operation != CHOICE;
    list_paths(arena, expression->condition, paths, false);
    bool has_fallback = expression->operation == DEFAULT || expression->operation == OR;
    list_paths(arena, expression->left, paths, needed && !has_fallback);
    list_paths(arena, expression->right, paths, needed);
}

void expression_list_paths(struct arena *arena, const struct expression *expression, json *paths)
{
    list_paths(arena, expression, paths, true);
}

void expression_list_optional_paths(struct arena *arena, const struct expression *expression, json *paths)
{
    list_paths(arena, expression, paths, false);
}

json *expression_conversation_names(struct arena *arena)
{
    static const char *const names[] = {"customer_id",
                                        "conversation_id",
                                        "phone_number",
                                        "direction",
                                        "messenger",
                                        "call_parameters",
                                        "fields",
                                        "variables",
                                        "submit_result",
                                        "channel",
                                        "language",
                                        "custom_data",
                                        "form_status",
                                        "submit_status",
                                        "end_reason",
                                        "hours",
                                        "now",
                                        "unverified_parameters",
                                        "unverified_phone_number"};
    json *object = json_new_object(arena);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        json_set_boolean(arena, object, names[i], true);
    return object;
}
