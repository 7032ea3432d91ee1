/* One <test-case>. Private to this folder. */
#pragma once
#include "scenario/script_http.h"
#include "scenario/testing/xml_tests.h"

struct test_case {
    struct arena *arena;
    const struct xml_tests *tests;
    const struct scenario *scenario;
    const json *suite, *element;

    struct job job;
    bool is_turn_over;
    struct script_http http;
    LIST(const json *) mocks;
    const char *unmocked; /* a request of this turn that had no mock */

    json *input, *request, *settings; /* for the next turn */
    const json *output;
    size_t checked_texts;
};

/* The first step that fails, with its line. */
[[nodiscard]] struct error *test_case_run(struct test_case *test);

/* mocks.c: a job's on_question. */
void mocks_answer(void *test_case, const struct question *question);

/* elements.c */
bool element_is(const json *element, const char *name);
const char *element_text(const json *element); /* "" for NULL */
const char *element_attribute(const json *element, const char *name);
const json *element_child(const json *element, const char *name);

/* Its text as JSON, whose keys need no quotes. */
[[nodiscard]] struct error *element_json(struct arena *arena, const json *element, json **out);

/* Equal but for white space. */
bool texts_agree(const char *left, const char *right);
