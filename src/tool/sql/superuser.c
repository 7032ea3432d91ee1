#include "tool/sql/superuser.h"

#include "tool/sql/tokens.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char blanks[] = " \t\r\n";

/* Whether what follows the name set_config is ('a.setting', with that setting in plain sight. */
static bool sets_harmless_setting(const char *at)
{
    at += strspn(at, blanks);
    if (*at++ != '(')
        return false;
    at += strspn(at, blanks);
    if (*at++ != '\'')
        return false;
    const char *name = at;
    while (isalnum((unsigned char)*at) || *at == '_' || *at == '.')
        at++;
    return *at == '\'' && at[1 + strspn(at + 1, blanks)] == ',' && strncasecmp(name, "role'", strlen("role'")) != 0 &&
           strncasecmp(name, "session_authorization'", strlen("session_authorization'")) != 0;
}

const char *superuser_find_escape(const char *sql)
{
    if (strcasestr(sql, "U&\""))
        return "a name in escapes";
    /* Before version 14 there is no weaker role, hence those that reach files. */
    static const char *const names[] = {"query_to_xml", "query_to_xmlschema", "query_to_xml_and_xmlschema",
                                        "ts_stat",      "ts_rewrite",         "dblink",
                                        "dblink_exec",  "crosstab",           "crosstab2",
                                        "crosstab3",    "crosstab4",          "connectby",
                                        "xpath_table",  "pg_read_file",       "pg_read_binary_file",
                                        "pg_ls_dir",    "pg_stat_file",       "lo_import",
                                        "lo_export"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (sql_find_name(sql, sql, names[i]))
            return names[i];
    for (const char *at = sql; (at = sql_find_name(sql, at, "set_config")); at++)
        if (!sets_harmless_setting(at + strlen("set_config")))
            return "set_config";
    return NULL;
}
