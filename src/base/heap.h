/* How the process uses glibc's heap: it keeps freed pages while it is busy, and gives them back once it is quiet. */
#pragma once
#include "base/loop.h"

#include <time.h>

/* Once, before any thread starts. */
void heap_set_up(void);

struct heap_trimmer {
    struct loop *loop;
    struct timer timer;
    clock_t cpu_time;
};

/* Gives back what is free now, and again after each quiet spell. */
void heap_trimmer_start(struct heap_trimmer *trimmer, struct loop *loop);
void heap_trimmer_stop(struct heap_trimmer *trimmer);
