#include "base/stemmer.h"

#include <libstemmer.h>
#include <stdlib.h>

struct stemmer {
    struct sb_stemmer *english, *russian;
};

static void free_stemmer(void *data)
{
    struct stemmer *stemmer = data;
    sb_stemmer_delete(stemmer->english);
    sb_stemmer_delete(stemmer->russian);
}

struct stemmer *stemmer_new(struct arena *arena)
{
    struct stemmer *stemmer = ARENA_NEW(arena, struct stemmer);
    *stemmer = (struct stemmer){sb_stemmer_new("english", NULL), sb_stemmer_new("russian", NULL)};
    arena_on_free(arena, free_stemmer, stemmer);
    return stemmer;
}

struct slice stemmer_stem(struct stemmer *stemmer, struct slice word)
{
    struct sb_stemmer *language = (unsigned char)*word.data < 0x80 ? stemmer->english : stemmer->russian;
    const char *stem = (const char *)sb_stemmer_stem(language, (const sb_symbol *)word.data, (int)word.length);
    if (!stem)
        abort();
    return (struct slice){stem, sb_stemmer_length(language)};
}
