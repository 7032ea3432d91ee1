#include "scenario/runner/job.h"

#include "base/clock.h"
#include "scenario/script/engine.h"
#include "scenario/script/protocol.h"

#include <sys/param.h>

enum {
    /* QuickJS has half a second to stop a script itself, which tells the line. A slow operation can prevent that. */
    KILL_AFTER_CPU_MS = ENGINE_MAX_CPU_MS + 500,
    MAX_SILENCE_MS = 5 * MINUTE_MS,
    COPIES_OF_ANSWER = 4, /* that a worker makes as it reads one */
};

static void deliver(void *data)
{
    struct job *job = data;
    arena_adopt(job->arena, job->message_arena);
    job->on_done(job->user, job->output);
}

static void finish(struct job *job, const json *output)
{
    share_close(job->claim.share);
    job->output = output;
    task_defer(&job->next_step, job->loop, deliver, job);
}

/* What is left when not even the project's error handlers can run. */
void job_give_up(struct job *job, const char *failure)
{
    struct arena *arena = job->arena;
    json *output = json_new_object(arena), *reply = json_new_object(arena);
    json_set_text(arena, reply, "type", "text");
    json_set(arena, reply, "text", json_get(job->project->facts, "errorReply"));
    json_push(arena, json_set_array(arena, output, "replies"), reply);
    json_set(arena, output, "memory", json_get(job->input, "memory"));
    json_set(arena, output, "client", json_get(job->input, "client"));
    json_set_text(arena, output, "error", job->failure ? job->failure : text_copy(arena, failure));
    finish(job, output);
}

static void ask_for_worker(void *data)
{
    struct job *job = data;
    job->requeue(job);
}

/* Unless it can simply run again, the turn is lost, and the error handlers run from the data that it began with. */
void job_retry(struct job *job, const char *failure)
{
    if (job->failure) {
        job_give_up(job, failure);
        return;
    }
    job->failure = job->is_repeatable ? NULL : text_copy(job->arena, failure);
    job->is_repeatable = false;
    job->state = JOB_QUEUED;
    task_defer(&job->next_step, job->loop, ask_for_worker, job);
}

static void send_to_worker(struct job *job, const json *message)
{
    job->state = JOB_COMPUTING;
    child_limit_silence(job->child, MAX_SILENCE_MS);
    child_send(job->child, message);
}

static void on_granted(struct claim *claim)
{
    struct job *job = CONTAINER_OF(claim, struct job, claim);
    send_to_worker(job, job->reply);
}

/* The worker waits for the reply, so it waits for the memory too. */
static void reply_when_there_is_memory(struct job *job, const json *reply)
{
    job->state = JOB_CLAIMING;
    job->reply = reply;
    size_t answer_bytes = job->answer_bytes > TURN_FREE_BYTES / 2 ? job->answer_bytes : 0;
    claim_raise(&job->claim, job->script_bytes + answer_bytes);
}

static void answer_question(struct job *job, const json *answer, const struct error *error)
{
    if (!job->child) {
        job_retry(job, job->loss);
        return;
    }
    const json *reply = protocol_answer(job->message_arena, answer, error);
    size_t bytes = COPIES_OF_ANSWER * json_written_bytes(reply);
    job->answer_bytes = MAX(job->answer_bytes, bytes);
    reply_when_there_is_memory(job, reply);
}

void job_answer(struct job *job, const json *answer)
{
    answer_question(job, answer, NULL);
}

void job_refuse(struct job *job, const struct error *error)
{
    answer_question(job, NULL, error);
}

static void embed(struct work *work, [[maybe_unused]] void **thread_state)
{
    struct job *job = CONTAINER_OF(work, struct job, embedding);
    job->vector = loading_embed(job->message_arena, job->embedded_text);
}

static void on_embedded(struct work *work)
{
    struct job *job = CONTAINER_OF(work, struct job, embedding);
    json *vectors = json_new_array(job->message_arena);
    json_push(job->message_arena, vectors, json_new_text(job->message_arena, job->vector));
    answer_question(job, vectors, NULL);
}

static void take_question(struct job *job, const struct question *question)
{
    job->state = JOB_ASKING;
    if (text_equal(question->service, "zone")) {
        json *offset = NULL;
        const struct error *error = protocol_zone_offset(question->arena, question->request, &offset);
        answer_question(job, offset, error);
        return;
    }
    if (text_equal(question->service, "embed")) {
        job->embedded_text = json_slice(json_pointer(question->request, "/texts/0"));
        job->embedding = (struct work){.run = embed, .done = on_embedded};
        workers_submit(job->embedders, &job->embedding);
        return;
    }
    job->is_repeatable = false;
    job->on_question(job->user, question);
}

static void leave_worker(struct job *job)
{
    job->child = NULL;
    job->claim.share->running_count--;
    claim_release(&job->claim);
}

enum job_progress job_take_message(struct job *job, struct slice text)
{
    if (job->state != JOB_COMPUTING)
        return JOB_BROKEN;
    child_limit_silence(job->child, 0);
    arena_free(job->message_arena);
    struct arena *arena = job->message_arena = arena_new();
    const json *message = json_parse_or_null(arena, text);
    const char *service = json_get_text(message, "ask"), *failure = json_get_text(message, "failure");
    if (service) {
        take_question(job,
                      &(struct question){.arena = arena, .service = service, .request = json_get(message, "request")});
        return JOB_GOES_ON;
    }
    if (json_get(message, "claim")) {
        job->script_bytes = MIN((size_t)json_get_integer(message, "claim"), TURN_MAX_BYTES);
        reply_when_there_is_memory(job, json_new_object(arena));
        return JOB_GOES_ON;
    }
    if (!failure && !json_is_object(json_get(message, "output")))
        return JOB_BROKEN;
    job->is_repeatable = false;
    child_limit_cpu(job->child, 0);
    leave_worker(job);
    if (failure)
        job_retry(job, failure);
    else
        finish(job, json_get(message, "output"));
    return JOB_LEFT_WORKER;
}

void job_lose_worker(struct job *job, struct child_ending ending)
{
    leave_worker(job);
    job->loss = loading_explain_ending(job->arena, ending);
    job->is_repeatable &= ending.cause == CHILD_DIED;
    if (job->state != JOB_ASKING)
        job_retry(job, job->loss);
}

void job_begin(struct job *job, struct child *child)
{
    job->child = child;
    job->claim.share->running_count++;
    job->script_bytes = job->answer_bytes = 0;
    json *input = json_copy(job->arena, job->input);
    json_set_text(job->arena, input, "failure", job->failure);
    child_limit_cpu(child, KILL_AFTER_CPU_MS);
    send_to_worker(job, input);
}

void job_open(struct job *job, struct loop *loop, const struct loaded_project *project,
              void (*requeue)(struct job *job))
{
    job->loop = loop;
    job->project = project;
    job->requeue = requeue;
    job->is_repeatable = true;
    job->claim = (struct claim){.share = share_open(job->user_key), .on_granted = on_granted};
}
