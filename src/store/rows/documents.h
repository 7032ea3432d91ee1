/* The documents of knowledge tools, their passages, and the questions that found none. */
#pragma once
#include "store/sql.h"

#define DOCUMENT_WORK "document"

/* Published with a tool's name when the passages that answer for it have changed. */
#define DOCUMENTS_CHANGED "documents.changed"
/* Published when there is new work. */
#define DOCUMENTS_DUE "documents.due"

#define DOCUMENT_INDEXING "indexing"
#define DOCUMENT_READY "ready"
#define DOCUMENT_FAILED "failed"
#define DOCUMENT_REMOVED "removed" /* it answers no more, and its passages are being deleted */

/* The migration describes the fields. A time of 0 is none. */
struct document_row {
    const char *tool, *name, *root, *parent, *wanted, *status, *error, *notes, *version, *embedder;
    int64_t request, due_at, done, total, passages, indexed_at;
};

struct document_rows {
    LIST(struct document_row) list;
};

/* By name. A NULL tool stands for all. */
struct document_rows documents_list(struct transaction *transaction, const char *tool);

/* The one that a work item is about, or NULL. */
struct document_row *documents_of_work(struct transaction *transaction, const char *work_id);

/* The same, for an attempt that begins. It outdates any earlier one, such as that of a node that was paused. */
struct document_row *documents_claim(struct transaction *transaction, const char *work_id);

/* Neither counts one that is being removed. */
bool documents_has(struct transaction *transaction, const struct document_row *row);
int64_t documents_count_pages(struct transaction *transaction, const char *tool);

/* Takes the row's first six fields, and queues the work. What answers for it goes on answering unless it is removed. */
void documents_request(struct transaction *transaction, const struct document_row *row, int64_t now);

/* Queues the work that a row still has, if any. */
void documents_queue(struct transaction *transaction, const struct document_row *row);

/* Stores the fields from status on, if there has been no later request. */
bool documents_update(struct transaction *transaction, const struct document_row *row);
void documents_delete(struct transaction *transaction, const struct document_row *row);

struct passage_row {
    const char *document, *root, *version, *digest;
    int64_t place, page;
    struct slice text, vector;
};

void passages_put(struct transaction *transaction, const struct document_row *document, const struct passage_row *row);

/* Deletes some of those that are not of the document's version. False once none is left. */
bool passages_sweep(struct transaction *transaction, const struct document_row *document);

/* In these a row's text and vector last only until visit returns. */
typedef void passage_visitor(void *user, const struct passage_row *row);

/* The digests and vectors of all its versions, finished or not. */
void passages_each_vector(struct transaction *transaction, const struct document_row *document, passage_visitor *visit,
                          void *user);

/* Those that answer, at one moment and by document. Vectors of another embedder are left empty. */
void passages_each_current(struct transaction *transaction, const char *tool, const char *embedder,
                           passage_visitor *visit, void *user);

struct passage_page {
    const char *tool, *document;
    int64_t first_place, max_count;
};
void passages_each_of_page(struct transaction *transaction, struct passage_page page, passage_visitor *visit,
                           void *user);

struct miss_row {
    const char *id, *tool, *conversation, *question;
    int64_t created_at;
};

struct miss_rows {
    LIST(struct miss_row) list;
};

/* Does nothing where there is no such conversation. */
void misses_add(struct transaction *transaction, const struct miss_row *row);

/* Newest first. before_id may be NULL. */
struct miss_rows misses_list(struct transaction *transaction, const char *tool, const char *before_id,
                             int64_t max_count);
