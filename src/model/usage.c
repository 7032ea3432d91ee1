/* Counting tokens, and their price. */
#include "model/api.h"

#include <sys/param.h>

/* English prose takes about 4 bytes a token, Russian 4 to 6, and JSON full of digits 2 to 3. */
enum { BYTES_PER_TOKEN = 3, FRAMING_TOKENS = 4 };

int64_t model_estimate_tokens(struct slice text)
{
    return ((int64_t)text.length / BYTES_PER_TOKEN) + FRAMING_TOKENS;
}

int64_t api_count_tokens(const json *count)
{
    return MAX(0, MIN(json_integer(count), INT32_MAX));
}

void model_usage_add(struct model_usage *sum, const struct model_usage *more)
{
    sum->input_tokens += more->input_tokens;
    sum->output_tokens += more->output_tokens;
    sum->cached_tokens += more->cached_tokens;
    sum->cache_write_tokens += more->cache_write_tokens;
    sum->cost += more->cost;
    sum->is_estimated |= more->is_estimated;
}

static double price_of(const json *prices, const char *key, const char *otherwise)
{
    return json_number(json_get(prices, json_get(prices, key) ? key : otherwise));
}

static double cost_of(const json *prices, const struct model_usage *usage)
{
    int64_t fresh_tokens = MAX(0, usage->input_tokens - usage->cached_tokens - usage->cache_write_tokens);
    return ((double)fresh_tokens * price_of(prices, "input", NULL) +
            (double)usage->cached_tokens * price_of(prices, "cached_input", "input") +
            (double)usage->cache_write_tokens * price_of(prices, "cache_write", "input") +
            (double)usage->output_tokens * price_of(prices, "output", NULL)) /
           1e6;
}

struct model_usage model_stream_usage(const struct model_stream *stream, size_t text_bytes, size_t picture_count)
{
    struct model_usage usage = stream->reply.usage;
    usage.is_estimated = !usage.input_tokens || !stream->is_complete;
    if (!usage.input_tokens)
        usage.input_tokens = (int64_t)((text_bytes / BYTES_PER_TOKEN) + (picture_count * MODEL_PICTURE_TOKENS));
    size_t answer_bytes = stream->text.length + stream->gathered_bytes;
    if (usage.is_estimated)
        usage.output_tokens = MAX(usage.output_tokens, (int64_t)(answer_bytes + BYTES_PER_TOKEN - 1) / BYTES_PER_TOKEN);
    usage.cost = cost_of(json_get(stream->model->config, "prices"), &usage);
    return usage;
}
