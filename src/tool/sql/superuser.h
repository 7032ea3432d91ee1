/* A superuser's queries run in a weaker role. PostgreSQL would let them take the stronger one back. */
#pragma once
#include "base/text.h"

/* What in the SQL could change the role, or run SQL that is not written there; or NULL. */
const char *superuser_find_escape(const char *sql);
