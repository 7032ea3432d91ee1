#include "tool/sql/mysql_link.h"

#include <errmsg.h>
#include <errno.h>
#include <fcntl.h>
#include <mysqld_error.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

/* MySQL's own, which MariaDB's header lacks or uses for something else. */
enum { MYSQL_QUERY_TIMEOUT = 3024, MYSQL_IDLE_DISCONNECTED = 4031 };

/* The connector's hook for waiting takes no argument of ours. */
static _Thread_local struct sql_session *waiting_session;

static int wait_for_socket(my_socket socket, my_bool is_read, [[maybe_unused]] int timeout_ms)
{
    if (!waiting_session || !sql_session_wait(waiting_session, socket, is_read ? POLLIN : POLLOUT)) {
        errno = ETIMEDOUT;
        return 0;
    }
    /* The connector would report a refused connection as one still in progress. */
    struct mysql_link *link = waiting_session->connection;
    if (!is_read)
        getsockopt(socket, SOL_SOCKET, SO_ERROR, &link->socket_error, &(socklen_t){sizeof(int)});
    return !link->socket_error;
}

MYSQL *mysql_link_use(struct sql_session *session)
{
    waiting_session = session;
    return &((struct mysql_link *)session->connection)->client;
}

void mysql_link_close(struct sql_session *session)
{
    waiting_session = NULL;
    mysql_close(&((struct mysql_link *)session->connection)->client);
    free(session->connection);
}

static void set_up_library(void)
{
    mysql_library_init(0, NULL, NULL);
}

static void set_options(MYSQL *client, const struct sql_database *database)
{
    enum { HANDSHAKE_SECONDS = 5 };
    mysql_optionsv(client, MARIADB_OPT_IO_WAIT, wait_for_socket);
    mysql_optionsv(client, MYSQL_OPT_CONNECT_TIMEOUT, &(unsigned){HANDSHAKE_SECONDS});
    mysql_optionsv(client, MYSQL_OPT_PROTOCOL, &(unsigned){MYSQL_PROTOCOL_TCP});
    mysql_optionsv(client, MYSQL_OPT_LOCAL_INFILE, &(unsigned){0});
    mysql_optionsv(client, MYSQL_OPT_MAX_ALLOWED_PACKET, &(size_t){SQL_MAX_ROW_BYTES});
    mysql_optionsv(client, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    /* The others would send the password as it is, prompt on our terminal, or use this machine's own credentials. */
    mysql_optionsv(client, MARIADB_OPT_RESTRICTED_AUTH,
                   "mysql_native_password,caching_sha2_password,sha256_password,client_ed25519");
    mysql_optionsv(client, MYSQL_OPT_SSL_ENFORCE, &(my_bool){database->tls != SQL_TLS_OFF});
    mysql_optionsv(client, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &(my_bool){database->tls == SQL_TLS_VERIFY});
    if (database->ca_path)
        mysql_optionsv(client, MYSQL_OPT_SSL_CA, database->ca_path);
}

static struct error *check_peer(struct sql_session *session, MYSQL *client)
{
    struct sockaddr_storage peer = {0};
    if (session->database->tls != SQL_TLS_OFF && !mysql_get_ssl_cipher(client))
        return error_new(session->arena, ERROR_TOOL_FAILED, "the server does not support TLS");
    getpeername(mysql_get_socket(client), (struct sockaddr *)&peer, &(socklen_t){sizeof peer});
    return sql_check_address(session, &peer);
}

static struct error *log_in(struct sql_session *session, const char *address)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up_library);
    const struct sql_database *database = session->database;
    struct mysql_link *link = session->connection = memory_zeroed(sizeof *link);
    snprintf(link->address, sizeof link->address, "%s", address);
    MYSQL *client = mysql_init(mysql_link_use(session));
    set_options(client, database);
    /*
     * The connector checks a certificate only against the name that it has resolved itself. Then nothing of ours is
     * sent before the certificate is verified, and check_peer sees which address it was.
     */
    if (!mysql_real_connect(client, database->tls == SQL_TLS_VERIFY ? database->host : address, database->user,
                            database->password, database->name, database->port, NULL, 0))
        return error_new(session->arena, mysql_errno(client) == CR_CONNECTION_ERROR ? ERROR_NETWORK : ERROR_TOOL_FAILED,
                         "%s", link->socket_error ? strerror(link->socket_error) : mysql_error(client));
    /* Or a read under TLS would block without asking the hook. */
    fcntl(mysql_get_socket(client), F_SETFL, O_NONBLOCK);
    return check_peer(session, client);
}

static struct error *set_up_session(struct sql_session *session)
{
    struct arena *arena = session->arena;
    long long timeout_ms = sql_server_timeout_ms(session->database);
    const char *timeout = mariadb_connection(mysql_link_use(session))
                              ? text_format(arena, "max_statement_time = %lld / 1000", timeout_ms)
                              : text_format(arena, "max_execution_time = %lld", timeout_ms);
    /* A read-only transaction alone lets through the statements that commit it first, such as DROP. */
    struct error *error = mysql_link_execute(session, "SET SESSION TRANSACTION READ ONLY", NULL);
    return error ? error
                 : mysql_link_execute(session,
                                      text_format(arena,
                                                  "SET NAMES utf8mb4, SESSION %s, sql_select_limit = %zu, "
                                                  "group_concat_max_len = %d",
                                                  timeout, session->database->max_rows + 1, SQL_MAX_ROW_BYTES / 2),
                                      NULL);
}

struct error *mysql_link_connect(struct sql_session *session, const char *address)
{
    struct error *error = log_in(session, address);
    if (error || (error = set_up_session(session)))
        sql_session_close(session);
    return error;
}

struct error *mysql_link_error(struct sql_session *session, MYSQL_STMT *statement)
{
    MYSQL *client = mysql_link_use(session);
    bool is_own = statement && mysql_stmt_errno(statement);
    unsigned code = is_own ? mysql_stmt_errno(statement) : mysql_errno(client);
    const char *message = is_own ? mysql_stmt_error(statement) : mysql_error(client);
    /* The connector calls a packet over its limit a lost connection, but leaves this mark. */
    if (code == CR_NET_PACKET_TOO_LARGE || (code == CR_SERVER_LOST && client->net.error == 1))
        return sql_error_row_too_large(session);
    if (code == ER_STATEMENT_TIMEOUT || code == MYSQL_QUERY_TIMEOUT || code == ER_LOCK_WAIT_TIMEOUT)
        return error_new(session->arena, ERROR_TIMEOUT, "timed out: %s", message);
    if (session->has_given_up || (code >= CR_MIN_ERROR && code <= CR_MAX_ERROR) || code == ER_SERVER_SHUTDOWN ||
        code == ER_CONNECTION_KILLED || (code == MYSQL_IDLE_DISCONNECTED && !mariadb_connection(client)))
        return sql_error_lost(session, message);
    return code == ER_UNSUPPORTED_PS ? sql_error_not_a_query(session) : sql_error_rejected(session, message);
}

static void free_rows(void *rows)
{
    mysql_free_result(rows);
}

struct error *mysql_link_execute(struct sql_session *session, const char *sql, MYSQL_RES **rows)
{
    MYSQL *client = mysql_link_use(session);
    if (mysql_query(client, sql) || (rows && !(*rows = mysql_store_result(client))))
        return mysql_link_error(session, NULL);
    if (rows)
        arena_on_free(session->arena, free_rows, *rows);
    return NULL;
}

void mysql_link_kill_query(struct sql_session *session)
{
    struct mysql_link *link = session->connection;
    struct sql_session killer = {session->database, .interruption = -1};
    sql_session_begin_work(&killer, session->arena, SQL_CANCEL_MS);
    /* If this fails, the server's own limit ends the statement. */
    if (!log_in(&killer, link->address))
        mysql_query(mysql_link_use(&killer),
                    text_format(session->arena, "KILL QUERY %lu", mysql_thread_id(&link->client)));
    sql_session_close(&killer);
    mysql_link_use(session);
}
