/* The metrics, spans and log lines of turns and of their model calls. None of them holds the text of a message. */
#pragma once
#include "conversation/turn.h"
#include "model/model.h"

void telemetry_begin_turn(struct turn *turn);
void telemetry_withdraw_turn(void); /* it will begin again */
void telemetry_end_turn(struct turn *turn, const struct error *error);

/* One step of a model, with its retries and fallbacks. */
struct model_watch {
    struct turn *turn;
    const struct model *model;
    struct span span;
    double first_text_seconds; /* 0 until then */
};

void telemetry_begin_model(struct model_watch *watch, struct turn *turn, const struct model *model);
void telemetry_note_text(struct model_watch *watch);
void telemetry_end_model(const struct model_watch *watch, const struct model_reply *reply, const struct error *error);
void telemetry_cancel_model(const struct model_watch *watch, const struct model_usage *usage);

/* For tokens that no watch has seen. */
void telemetry_count_usage(const struct model *model, const struct model_usage *usage);
