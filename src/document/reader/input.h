/* The start of a program that reads a stranger's file. A fault ends the process. */
#pragma once
#include "base/text.h"

/* The file that the server has given it. */
struct slice input_map(void);

/* Before any of that is parsed. */
void input_seal(struct arena *arena);
