#include "tool/search_index.h"

#include "base/clock.h"
#include "base/map.h"
#include "embedding/local.h"
#include "search/index.h"
#include "search/words.h"

#include <pthread.h>
#include <string.h>

enum { MAX_TEXT_BYTES = 2000, MAX_EMBEDDED_BYTES = 300, MAX_KNOWN_VECTORS = 20000, EMBEDDING_MS = 5 * SECOND_MS };
enum { NAME, SUMMARY, DETAILS, PARAMETERS, FIELD_COUNT };

static const float weights[FIELD_COUNT] = {[NAME] = 1.5F, [SUMMARY] = 1, [DETAILS] = 0.3F, [PARAMETERS] = 0.1F};
static const float least_cosine = 0.67F; /* for a function that has none of the words */

struct function_text {
    struct search_field fields[FIELD_COUNT];
};

struct function_texts {
    LIST(struct function_text) list;
};

/* One API says "retrieve" and the next "get". These are stems; each row counts as its first. */
static const char *const synonyms[] = {"get retriev fetch show read view",
                                       "creat add new make",
                                       "updat chang edit modifi patch",
                                       "delet remov eras destroy",
                                       "search find lookup",
                                       "получ показа покаж узна",
                                       "созда добав",
                                       "измен обнов редактирова",
                                       "удал убра",
                                       "поиск найт найд иска"};

static struct slice common_form(struct slice stem)
{
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (text_has_word(synonyms[i], stem))
            return (struct slice){synonyms[i], strcspn(synonyms[i], " ")};
    return stem;
}

struct function_texts *function_texts_copy(struct arena *arena, const struct functions *functions)
{
    struct function_texts *texts = ARENA_NEW(arena, struct function_texts);
    LIST_EACH (function, functions->list) {
        const struct signature *signature = &(*function)->signature;
        const char *description = slice_copy(arena, text_shorten(slice_of(signature->description), MAX_TEXT_BYTES));
        size_t summary_length = strcspn(description, ".\n");
        struct buffer parameters = {.arena = arena};
        JSON_EACH (parameter, json_get(signature->parameters, "properties"))
            buffer_join(&parameters, " ", parameter.key);
        const struct slice parts[FIELD_COUNT] = {[NAME] = slice_of(text_copy(arena, signature->name)),
                                                 [SUMMARY] = {description, summary_length},
                                                 [DETAILS] = slice_of(description + summary_length),
                                                 [PARAMETERS] = buffer_slice(&parameters)};
        struct function_text text;
        for (size_t i = 0; i < FIELD_COUNT; i++)
            text.fields[i] = (struct search_field){.text = parts[i], .weight = weights[i]};
        LIST_PUSH(arena, texts->list, text);
    }
    return texts;
}

/* By their texts, so that they serve every caller's list, and outlast a change of the project. */
static struct {
    pthread_mutex_t lock;
    struct arena *arena;
    struct map *vectors;
} known = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct slice recall_vector(struct arena *arena, const char *text)
{
    pthread_mutex_lock(&known.lock);
    const struct slice *kept = known.vectors ? map_get(known.vectors, text) : NULL;
    struct slice vector = kept ? (struct slice){slice_copy(arena, *kept), kept->length} : slice_of("");
    pthread_mutex_unlock(&known.lock);
    return vector;
}

static void keep_vector(const char *text, struct slice vector)
{
    pthread_mutex_lock(&known.lock);
    if (!known.vectors || known.vectors->count == MAX_KNOWN_VECTORS) {
        arena_free(known.arena);
        known.vectors = map_new(known.arena = arena_new());
    }
    struct slice *kept = ARENA_NEW(known.arena, struct slice);
    *kept = (struct slice){slice_copy(known.arena, vector), vector.length};
    map_put(known.vectors, text_copy(known.arena, text), kept);
    pthread_mutex_unlock(&known.lock);
}

static void add_word(void *text, struct slice word, enum word_kind kind)
{
    if (kind != WORD_CODE)
        buffer_format(text, "%.*s ", (int)word.length, word.data);
}

/* Past the deadline a function is found by its words alone, until a later search gets to it. */
static struct slice vector_of(struct arena *arena, const struct function_text *function, int64_t deadline_ms)
{
    struct buffer text = {.arena = arena};
    words_split(function->fields[NAME].text,
                &(struct word_listener){.on_word = add_word, .user = &text, .splits_names = true});
    buffer_add_text(&text, "— ");
    buffer_add(&text, text_shorten(slice_of(function->fields[SUMMARY].text.data), MAX_EMBEDDED_BYTES));
    struct slice vector = recall_vector(arena, buffer_text(&text));
    if (!vector.length && clock_steady_ms() < deadline_ms && !local_embed(arena, buffer_slice(&text), &vector))
        keep_vector(buffer_text(&text), vector);
    return vector;
}

struct function_ranking function_texts_rank(struct arena *arena, const struct function_texts *texts, const char *query,
                                            size_t limit)
{
    struct function_ranking ranking = {0};
    struct arena *scratch = arena_new();
    struct slice wanted = slice_of("");
    bool has_meaning = *query && local_embedding_model() && !local_embed(scratch, slice_of(query), &wanted);
    int64_t deadline_ms = clock_steady_ms() + EMBEDDING_MS;
    struct search_index *index =
        search_index_new(scratch, &(struct search_options){.splits_names = true, .common_form = common_form});
    LIST_EACH (text, texts->list) {
        search_index_add(index, text->fields, FIELD_COUNT,
                         has_meaning ? vector_of(scratch, text, deadline_ms) : slice_of(""));
        if (text_equal(query, text->fields[NAME].text.data))
            LIST_PUSH(arena, ranking.places, text - texts->list.items);
    }
    search_index_finish(index);
    struct search_hit *hits = ARENA_ARRAY(scratch, struct search_hit, limit);
    size_t count = search_index_find(index, slice_of(query), wanted, hits, limit);
    size_t named = ranking.places.count ? ranking.places.items[0] : SIZE_MAX;
    for (size_t i = 0; i < count && ranking.places.count < limit; i++)
        if (hits[i].entry != named && (hits[i].coverage > 0 || hits[i].cosine >= least_cosine))
            LIST_PUSH(arena, ranking.places, hits[i].entry);
    arena_free(scratch);
    return ranking;
}
