/*
 * QuickJS asks whether to stop only once in 10,000 operations, and one operation, such as indexOf on a huge sparse
 * array, may take hours. The watchdog leaves such a script by a jump. That is safe because all that QuickJS owns is in
 * one region (heap.h), which must then be restored or freed without being used again.
 */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Runs work on this thread. False if it was abandoned for having used that much CPU time. */
bool watchdog_run(int64_t cpu_limit_ms, void (*work)(void *data), void *data);

/* Between the two, work is not abandoned: for code that holds anything outside the region. They nest. */
void watchdog_pause(void);
void watchdog_resume(void);
