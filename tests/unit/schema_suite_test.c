/* The JSON Schema Test Suite, read from a folder beside the checkout. */
#include "base/file.h"
#include "schema/schema.h"
#include "support.h"

#include <glob.h>

#define SUITE "../shared/data/json-schema/"

static const char *read_text(const char *path)
{
    struct slice text = {0};
    expect_success(path, file_read(arena, path, 1 << 24, &text));
    return text.data;
}

static size_t run_group(const char *path, const json *group, const struct schema_options *options)
{
    const char *name = text_format(arena, "%s: %s", path, json_get_text(group, "description"));
    const struct schema *schema;
    expect_success(name, schema_compile(arena, json_get(group, "schema"), options, &schema));
    JSON_EACH (test, json_get(group, "tests")) {
        bool valid = !schema_validate(arena, schema, json_get(test.value, "data"));
        if (valid != json_is_true(json_get(test.value, "valid")))
            fail_msg("%s: %s", name, json_get_text(test.value, "description"));
    }
    return json_count(json_get(group, "tests"));
}

/* needs.tsv lists the groups that need remote or dynamic references. */
static void run_files(const char *pattern, struct schema_options options)
{
    glob_t found;
    if (glob(text_format(arena, SUITE "tests/%s", pattern), 0, NULL, &found)) {
        print_message("The suite is not at " SUITE "\n");
        skip();
    }
    const char *needs = read_text(SUITE "needs.tsv");
    size_t cases = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i] + strlen(SUITE);
        JSON_EACH (group, parsed(read_text(found.gl_pathv[i])))
            if (!strstr(needs, text_format(arena, "\n%s\t%zu\t", path, group.index)))
                cases += run_group(path, group.value, &options);
    }
    globfree(&found);
    print_message("%s: %zu cases\n", pattern, cases);
    assert_true(cases > 100);
}

TEST(required_2020_12)
{
    run_files("draft2020-12/*.json", (struct schema_options){.ignores_formats = true});
}

TEST(required_draft_7)
{
    run_files("draft7/*.json", (struct schema_options){.is_draft_7 = true});
}

TEST(formats)
{
    run_files("*/optional/format/*.json", (struct schema_options){0});
}

RUN_TESTS(cmocka_unit_test(required_2020_12), cmocka_unit_test(required_draft_7), cmocka_unit_test(formats))
