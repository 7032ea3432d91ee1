/* A workspace's users. Like its keys they are all in the snapshot, so that checking a session reads no disk. */
#pragma once
#include "project/snapshot.h"
#include "store/rows/user_rows.h"

#define ROLE_OWNER "owner"
#define ROLE_EDITOR "editor"
#define ROLE_OPERATOR "operator"

/* For a snapshot that nobody else has yet. */
void users_load(struct snapshot *snapshot, const struct user_rows *rows);

/* A login as it is stored and compared: trimmed, normalised, and with its letter case folded. */
const char *user_fold_login(struct arena *arena, const char *login);

/* Makes a row from {login, name?}. The role and the password's hash are still to be set. */
[[nodiscard]] struct error *user_from_fields(struct arena *arena, const json *fields, struct user_row *out);

/* {id, login, name, role, created_at} */
json *user_view(struct arena *arena, const struct user_row *user);
