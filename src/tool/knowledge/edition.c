#include "tool/knowledge/edition.h"

#include "base/file.h"
#include "embedding/local.h"
#include "search/index.h"
#include "store/rows/documents.h"
#include "tool/knowledge/settings.h"

#include <fcntl.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BEST_PASSAGES = 5, CANDIDATES = 12, FLUSH_BYTES = 256 * 1024 };

/* Nearness runs from 0 for unrelated texts to 1 for equal ones. Chosen on questions that documents do and do not
 * answer. */
static const float least_nearness = 0.36F, words_share = 0.25F, telling_coverage = 0.6F, least_coverage_alone = 0.2F;

/* What trails the best by this much only distracts a model. */
static const float widest_lag = 3;

struct edition_document {
    const char *name, *root;
};

struct edition_entry {
    const struct edition_document *document;
    int64_t offset;
    uint32_t bytes, page;
};

struct filling {
    struct edition *edition;
    struct transaction *transaction;
    struct buffer unwritten;
    int64_t offset;
    struct edition_document *document;
    LIST(struct slice) yardstick;
};

static void write_texts(struct filling *filling)
{
    struct transaction *transaction = filling->transaction;
    struct error *error =
        file_write_all(transaction->arena, filling->edition->texts, "the passages", buffer_slice(&filling->unwritten));
    if (error)
        transaction_fail(transaction, error);
    buffer_truncate(&filling->unwritten, 0);
}

static void add_passage(void *data, const struct passage_row *row)
{
    struct filling *filling = data;
    struct edition *edition = filling->edition;
    struct arena *arena = edition->arena, *scratch = filling->transaction->arena;
    if (!row->place) {
        filling->document = ARENA_NEW(arena, struct edition_document);
        *filling->document =
            (struct edition_document){.name = text_copy(arena, row->document), .root = text_copy(arena, row->root)};
        map_put(edition->versions, filling->document->name, text_copy(arena, row->version));
    }
    if (text_equal(row->document, YARDSTICK_DOCUMENT)) {
        LIST_PUSH(scratch, filling->yardstick, (struct slice){slice_copy(scratch, row->vector), row->vector.length});
        return;
    }
    search_index_add(edition->index, &(struct search_field){.text = row->text, .weight = 1}, 1, row->vector);
    LIST_PUSH(
        arena, edition->entries,
        (struct edition_entry){
            .document = filling->document, .offset = filling->offset, .bytes = row->text.length, .page = row->page});
    filling->offset += (int64_t)row->text.length;
    buffer_add(&filling->unwritten, row->text);
    if (filling->unwritten.length > FLUSH_BYTES)
        write_texts(filling);
}

static float measure_unrelated(const struct slice *vectors, size_t count)
{
    float sum = 0, pairs = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i && vectors[i].length && vectors[i].length == vectors[j].length; j++, pairs++)
            sum += vector_cosine(vectors[i], vectors[j]);
    return fminf(sum / fmaxf(pairs, 1), 0.95F);
}

struct edition *edition_read(struct transaction *transaction, const struct edition_source *source)
{
    struct arena *arena = arena_new();
    struct edition *edition = ARENA_NEW(arena, struct edition);
    *edition =
        (struct edition){.arena = arena,
                         .references = 1,
                         .embedder = text_copy(arena, source->embedder),
                         .versions = map_new(arena),
                         .index = search_index_new(arena, &(struct search_options){0}),
                         .texts = source->folder ? open(source->folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600) : -1};
    if (edition->texts < 0)
        edition->texts = memfd_create("beseda-passages", MFD_CLOEXEC);
    struct filling filling = {.edition = edition, .transaction = transaction};
    passages_each_current(transaction, source->tool, source->embedder, add_passage, &filling);
    write_texts(&filling);
    buffer_free(&filling.unwritten);
    search_index_finish(edition->index);
    edition->unrelated = source->is_built_in ? LOCAL_EMBEDDING_UNRELATED
                                             : measure_unrelated(filling.yardstick.items, filling.yardstick.count);
    return edition;
}

void edition_release(struct edition *edition)
{
    if (!edition || --edition->references)
        return;
    if (edition->texts >= 0)
        close(edition->texts);
    arena_free(edition->arena);
}

static bool is_relevant(const struct edition *edition, const struct search_hit *hit)
{
    if (isnan(hit->cosine))
        return hit->coverage >= least_coverage_alone;
    float nearness = (hit->cosine - edition->unrelated) / (1 - edition->unrelated);
    return hit->coverage >= telling_coverage || nearness + (words_share * hit->coverage) >= least_nearness;
}

static float lag_behind(const struct search_hit *hit, const struct search_hit *best)
{
    return isnan(best->cosine) ? 2 * widest_lag * (1 - (hit->score / best->score)) : best->score - hit->score;
}

static bool is_among(const struct edition_document *document, struct sql_names sources)
{
    if (*document->root)
        return sql_has_name(sources, document->root);
    LIST_EACH (source, sources.list)
        if (text_ends_with(*source, "/") ? text_starts_with(document->name, *source)
                                         : text_equal(document->name, *source))
            return true;
    return false;
}

static bool has_text(const json *passages, const char *text)
{
    JSON_EACH (passage, passages)
        if (text_equal(json_get_text(passage.value, "text"), text))
            return true;
    return false;
}

struct error *edition_search(struct arena *arena, const struct edition *edition, const struct edition_query *query,
                             json **passages, bool *is_answered)
{
    struct search_hit hits[CANDIDATES];
    size_t count = search_index_find(edition->index, query->text, query->vector, hits, CANDIDATES);
    *passages = json_new_array(arena);
    *is_answered = false;
    for (const struct search_hit *hit = hits; hit < hits + count && json_count(*passages) < BEST_PASSAGES; hit++) {
        const struct edition_entry *entry = &edition->entries.items[hit->entry];
        if (!is_among(entry->document, query->sources))
            continue;
        *is_answered |= is_relevant(edition, hit);
        if (query->wants_only_relevant && (!is_relevant(edition, hit) || lag_behind(hit, hits) > widest_lag))
            continue;
        char *text = arena_alloc(arena, entry->bytes + 1);
        if (pread(edition->texts, text, entry->bytes, entry->offset) != entry->bytes)
            return file_error(arena, "read", "a passage");
        /* Each page of a site repeats its footer. */
        if (has_text(*passages, text))
            continue;
        json *passage = json_push(arena, *passages, json_new_object(arena));
        json_set_text(arena, passage, "text", text);
        json_set_text(arena, passage, "source", text_copy(arena, entry->document->name));
        if (entry->page)
            json_set_integer(arena, passage, "page", entry->page);
    }
    return NULL;
}
