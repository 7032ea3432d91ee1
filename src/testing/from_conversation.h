/* A stored conversation as a dialog test that expects the same to happen again. */
#pragma once
#include "store/rows/conversations.h"

/* The text of a file for tests/. Empty if the transaction fails. */
struct slice test_from_conversation(struct transaction *transaction, const char *id);
