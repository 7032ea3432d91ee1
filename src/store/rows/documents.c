#include "store/rows/documents.h"

#include "store/rows/work_rows.h"

#include <string.h>

enum { SWEPT_AT_ONCE = 500 };

#define SELECT_DOCUMENTS \
    "SELECT tool, name, root, parent, wanted, status, error, notes, version, embedder, request, COALESCE(due_at, 0), " \
    "done, total, passages, COALESCE(indexed_at, 0) FROM documents WHERE workspace = ?1 "
#define KEY(transaction, row) sql_text((transaction)->workspace), sql_text((row)->tool), sql_text((row)->name)
#define OF_DOCUMENT "workspace = ?1 AND tool = ?2 AND document = ?3"

static struct document_rows read_documents(struct rows rows)
{
    struct document_rows found = {0};
    while (sql_next(&rows))
        LIST_PUSH(rows.transaction->arena, found.list,
                  (struct document_row){.tool = row_text(&rows, 0),
                                        .name = row_text(&rows, 1),
                                        .root = row_text(&rows, 2),
                                        .parent = row_text(&rows, 3),
                                        .wanted = row_text(&rows, 4),
                                        .status = row_text(&rows, 5),
                                        .error = row_text(&rows, 6),
                                        .notes = row_text(&rows, 7),
                                        .version = row_text(&rows, 8),
                                        .embedder = row_text(&rows, 9),
                                        .request = row_integer(&rows, 10),
                                        .due_at = row_integer(&rows, 11),
                                        .done = row_integer(&rows, 12),
                                        .total = row_integer(&rows, 13),
                                        .passages = row_integer(&rows, 14),
                                        .indexed_at = row_integer(&rows, 15)});
    return found;
}

struct document_rows documents_list(struct transaction *transaction, const char *tool)
{
    struct sql_value workspace = sql_text(transaction->workspace);
    return read_documents(
        tool ? SQL_QUERY(transaction, SELECT_DOCUMENTS "AND tool = ?2 ORDER BY name", workspace, sql_text(tool))
             : SQL_QUERY(transaction, SELECT_DOCUMENTS "ORDER BY name", workspace));
}

/* A work item's id is the tool's name, which has no spaces, a space, and the document's. */
struct document_row *documents_of_work(struct transaction *transaction, const char *work_id)
{
    struct slice tool = {work_id, strcspn(work_id, " ")};
    return read_documents(SQL_QUERY(transaction, SELECT_DOCUMENTS "AND tool = ?2 AND name = ?3 FOR UPDATE",
                                    sql_text(transaction->workspace), sql_text(slice_copy(transaction->arena, tool)),
                                    sql_text(work_id + tool.length + 1)))
        .list.items;
}

struct document_row *documents_claim(struct transaction *transaction, const char *work_id)
{
    struct document_row *row = documents_of_work(transaction, work_id);
    if (row)
        SQL_SEND(transaction, "UPDATE documents SET request = ?4 WHERE workspace = ?1 AND tool = ?2 AND name = ?3",
                 KEY(transaction, row), sql_integer(++row->request));
    return row;
}

#define COUNT_KEPT \
    "SELECT COUNT(*) FROM documents WHERE workspace = ?1 AND tool = ?2 AND status <> '" DOCUMENT_REMOVED "' "

bool documents_has(struct transaction *transaction, const struct document_row *row)
{
    return sql_single_integer(SQL_QUERY(transaction, COUNT_KEPT "AND name = ?3", KEY(transaction, row)));
}

int64_t documents_count_pages(struct transaction *transaction, const char *tool)
{
    return sql_single_integer(
        SQL_QUERY(transaction, COUNT_KEPT "AND root <> ''", sql_text(transaction->workspace), sql_text(tool)));
}

void documents_queue(struct transaction *transaction, const struct document_row *row)
{
    if (row->due_at)
        work_rows_add(transaction,
                      &(struct work_row){.kind = DOCUMENT_WORK,
                                         .id = text_format(transaction->arena, "%s %s", row->tool, row->name),
                                         .lane = row->tool,
                                         .is_repeatable = true,
                                         .due_at = row->due_at,
                                         .gives_up_at = INT64_MAX});
}

void documents_request(struct transaction *transaction, const struct document_row *row, int64_t now)
{
    documents_queue(transaction, &(struct document_row){.tool = row->tool, .name = row->name, .due_at = now});
    SQL_SEND(transaction,
             "INSERT INTO documents (workspace, tool, name, root, parent, wanted, status, due_at, request) "
             "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, 1) ON CONFLICT (workspace, tool, name) DO UPDATE SET root = ?4, "
             "parent = ?5, wanted = ?6, status = ?7, due_at = ?8, request = documents.request + 1, error = NULL, "
             "done = 0, total = 0, version = CASE WHEN ?7 = '" DOCUMENT_REMOVED "' THEN '' ELSE documents.version END",
             KEY(transaction, row), sql_text(row->root), sql_text(row->parent), sql_text(row->wanted),
             sql_text(row->status), sql_integer(now));
}

static struct sql_value time_or_null(int64_t time_ms)
{
    return time_ms ? sql_integer(time_ms) : sql_text(NULL);
}

bool documents_update(struct transaction *transaction, const struct document_row *row)
{
    return SQL_RUN(
        transaction,
        "UPDATE documents SET status = ?5, error = ?6, notes = ?7, version = ?8, embedder = ?9, due_at = ?10, "
        "done = ?11, total = ?12, passages = ?13, indexed_at = ?14 "
        "WHERE workspace = ?1 AND tool = ?2 AND name = ?3 AND request = ?4",
        KEY(transaction, row), sql_integer(row->request), sql_text(row->status), sql_text(row->error),
        sql_text(row->notes), sql_text(row->version), sql_text(row->embedder), time_or_null(row->due_at),
        sql_integer(row->done), sql_integer(row->total), sql_integer(row->passages), time_or_null(row->indexed_at));
}

void documents_delete(struct transaction *transaction, const struct document_row *row)
{
    SQL_SEND(transaction, "DELETE FROM documents WHERE workspace = ?1 AND tool = ?2 AND name = ?3 AND request = ?4",
             KEY(transaction, row), sql_integer(row->request));
}

void passages_put(struct transaction *transaction, const struct document_row *document, const struct passage_row *row)
{
    SQL_SEND(transaction,
             "INSERT INTO passages (workspace, tool, document, version, place, page, text, digest, vector) "
             "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT DO NOTHING",
             KEY(transaction, document), sql_text(row->version), sql_integer(row->place), sql_integer(row->page),
             sql_slice(row->text), sql_text(row->digest), row->vector.length ? sql_blob(row->vector) : sql_text(NULL));
}

bool passages_sweep(struct transaction *transaction, const struct document_row *document)
{
    static const char *const deletions[] = {
        "DELETE FROM passages WHERE " OF_DOCUMENT " AND (version, place) IN (SELECT version, place FROM passages "
        "WHERE " OF_DOCUMENT " AND version < ?4 LIMIT ?5)",
        "DELETE FROM passages WHERE " OF_DOCUMENT " AND (version, place) IN (SELECT version, place FROM passages "
        "WHERE " OF_DOCUMENT " AND version > ?4 LIMIT ?5)"};
    bool has_more = false;
    for (size_t i = 0; i < COUNT_OF(deletions); i++)
        has_more |= SQL_RUN(transaction, deletions[i], KEY(transaction, document), sql_text(document->version),
                            sql_integer(SWEPT_AT_ONCE)) == SWEPT_AT_ONCE;
    return has_more;
}

static struct slice borrow(const struct rows *rows, int column)
{
    struct sql_value value = row_value(rows, column);
    return value.type == SQL_NULL ? slice_of("") : value.text;
}

void passages_each_vector(struct transaction *transaction, const struct document_row *document, passage_visitor *visit,
                          void *user)
{
    struct rows rows =
        SQL_QUERY(transaction, "SELECT digest, vector FROM passages WHERE " OF_DOCUMENT " AND vector IS NOT NULL",
                  KEY(transaction, document));
    while (sql_next(&rows))
        visit(user, &(struct passage_row){.digest = row_text(&rows, 0), .vector = borrow(&rows, 1)});
}

#define CURRENT_PASSAGES \
    "FROM documents d JOIN passages p ON p.workspace = d.workspace AND p.tool = d.tool AND p.document = d.name AND " \
    "p.version = d.version WHERE d.workspace = ?1 AND d.tool = ?2 "

void passages_each_current(struct transaction *transaction, const char *tool, const char *embedder,
                           passage_visitor *visit, void *user)
{
    struct rows rows = SQL_QUERY(transaction,
                                 "SELECT d.name, d.version, p.place, p.page, p.text, CASE WHEN d.embedder = ?3 THEN "
                                 "p.vector END, d.root " CURRENT_PASSAGES "ORDER BY d.name, p.place",
                                 sql_text(transaction->workspace), sql_text(tool), sql_text(embedder));
    struct passage_row row = {0};
    while (sql_next(&rows)) {
        if (!(row.place = row_integer(&rows, 2))) {
            row.document = row_text(&rows, 0);
            row.version = row_text(&rows, 1);
            row.root = row_text(&rows, 6);
        }
        row.page = row_integer(&rows, 3);
        row.text = borrow(&rows, 4);
        row.vector = borrow(&rows, 5);
        visit(user, &row);
    }
}

void passages_each_of_page(struct transaction *transaction, struct passage_page page, passage_visitor *visit,
                           void *user)
{
    struct rows rows = SQL_QUERY(transaction,
                                 "SELECT p.place, p.page, p.text " CURRENT_PASSAGES
                                 "AND d.name = ?3 AND p.place >= ?4 ORDER BY p.place LIMIT ?5",
                                 sql_text(transaction->workspace), sql_text(page.tool), sql_text(page.document),
                                 sql_integer(page.first_place), sql_integer(page.max_count));
    while (sql_next(&rows))
        visit(user, &(struct passage_row){
                        .place = row_integer(&rows, 0), .page = row_integer(&rows, 1), .text = borrow(&rows, 2)});
}

void misses_add(struct transaction *transaction, const struct miss_row *row)
{
    SQL_SEND(transaction,
             "INSERT INTO knowledge_misses (id, workspace, tool, conversation, question, created_at) "
             "SELECT ?3, workspace, ?4, id, ?5, ?6 FROM conversations WHERE workspace = ?1 AND id = ?2",
             sql_text(transaction->workspace), sql_text(row->conversation), sql_text(row->id), sql_text(row->tool),
             sql_text(row->question), sql_integer(row->created_at));
}

struct miss_rows misses_list(struct transaction *transaction, const char *tool, const char *before_id,
                             int64_t max_count)
{
    struct rows rows = SQL_QUERY(transaction,
                                 "SELECT id, conversation, question, created_at FROM knowledge_misses WHERE "
                                 "workspace = ?1 AND tool = ?2 AND id < ?3 ORDER BY id DESC LIMIT ?4",
                                 sql_text(transaction->workspace), sql_text(tool),
                                 sql_text(before_id ? before_id : "z"), sql_integer(max_count));
    struct miss_rows found = {0};
    while (sql_next(&rows))
        LIST_PUSH(transaction->arena, found.list,
                  (struct miss_row){.id = row_text(&rows, 0),
                                    .tool = tool,
                                    .conversation = row_text(&rows, 1),
                                    .question = row_text(&rows, 2),
                                    .created_at = row_integer(&rows, 3)});
    return found;
}
