/* How well a message fits each intent's phrases: by a trained classifier, or by words alone where there is none. */
#pragma once
#include "scenario/language/program.h"

/* The texts whose vectors training needs. It is empty for a project that has nothing to learn. */
json *intents_plan_training(struct arena *arena, struct program *program);

/* vectors has one for each of those texts, in Base64. With anything else the program stays untrained. */
void intents_train(struct program *program, const json *texts, const json *vectors);

/* From 0 to 1 for each intent, in the message's arena. encoded is its vector in Base64, or NULL. */
const float *intents_score(const struct program *program, struct message *message, const json *encoded);
