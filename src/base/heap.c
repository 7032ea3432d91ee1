#include "base/heap.h"

#include <malloc.h>

enum { SPELL_MS = 10000, QUIET_PERCENT = 2 };

/* By default each reply of some size gives its pages back, and the next spends a third of its time faulting them in. */
void heap_set_up(void)
{
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
}

static void trim_if_quiet(void *data)
{
    struct heap_trimmer *trimmer = data;
    if (clock() - trimmer->cpu_time < CLOCKS_PER_SEC * SPELL_MS / 1000 * QUIET_PERCENT / 100)
        malloc_trim(0);
    trimmer->cpu_time = clock();
    timer_start(&trimmer->timer, trimmer->loop, SPELL_MS, trim_if_quiet, trimmer);
}

void heap_trimmer_start(struct heap_trimmer *trimmer, struct loop *loop)
{
    *trimmer = (struct heap_trimmer){loop, .cpu_time = clock()};
    trim_if_quiet(trimmer);
}

void heap_trimmer_stop(struct heap_trimmer *trimmer)
{
    timer_close(&trimmer->timer);
}
