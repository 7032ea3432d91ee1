/* The classes of $morph<…>. Hunspell knows no grammar, so each is told from a word's dictionary form and spelling. */
#pragma once
#include "scenario/pattern/message.h"

enum word_fit { WORD_UNFIT, WORD_GUESSED, WORD_FITS };

typedef enum word_fit word_class(struct message *message, size_t index);

/* By its tag in OpenCorpora, AOT or Mystem, or NULL. */
word_class *word_class_find(const char *tag);
