/* Connector/C, with waits that can be interrupted. */
#pragma once
#include "tool/sql/session.h"

#include <mysql.h>
#include <netinet/in.h>

struct mysql_link {
    MYSQL client;
    char address[INET6_ADDRSTRLEN];
    int socket_error;
};

[[nodiscard]] struct error *mysql_link_connect(struct sql_session *session, const char *address);
void mysql_link_close(struct sql_session *session);

/* The session's client, whose waits on this thread are the session's from now on. */
MYSQL *mysql_link_use(struct sql_session *session);

/* For the statement's last failure, if there is one, or else the client's, which has those of fetching. */
struct error *mysql_link_error(struct sql_session *session, MYSQL_STMT *statement);

/* Runs SQL of our own. Its rows, if rows is given, live in the session's arena. */
[[nodiscard]] struct error *mysql_link_execute(struct sql_session *session, const char *sql, MYSQL_RES **rows);

/* Stops the session's statement on the server, through another connection. */
void mysql_link_kill_query(struct sql_session *session);
