/* One change to a workspace's users, checked against the newest snapshot and committed with its audit entry. */
#pragma once
#include "api/core/route.h"
#include "project/users.h"

enum user_change_kind { USER_ADD_FIRST, USER_ADD, USER_EDIT, USER_EDIT_OWN_PASSWORD, USER_REMOVE };

struct user_change {
    enum user_change_kind kind;
    struct user_row wanted; /* for an edit, the id and what is to change */
    /* Answers the request. user is as it now is, or as it last was. */
    void (*on_changed)(struct request *request, const struct user_row *user);
};

/* The body's "password", if it has one, is hashed first. Faults are answered here. */
void user_change_submit(struct request *request, const struct user_change *wanted);

/* Likewise, for a user who is made from the body with this role. */
void user_change_add(struct request *request, enum user_change_kind kind, const char *role,
                     void (*on_changed)(struct request *request, const struct user_row *user));
