#include "embedding/tokenizer_module.h"

#include <algorithm>
#include <memory>
#include <sentencepiece_processor.h>

using sentencepiece::SentencePieceProcessor;

static void *open_model(const char *path)
{
    auto processor = std::make_unique<SentencePieceProcessor>();
    return processor->Load(path).ok() ? processor.release() : nullptr;
}

static size_t encode(const void *tokenizer, const char *text, size_t length, int *ids, size_t max_ids)
{
    std::vector<int> all = static_cast<const SentencePieceProcessor *>(tokenizer)->EncodeAsIds({text, length});
    size_t count = std::min(all.size(), max_ids);
    std::copy_n(all.begin(), count, ids);
    return count;
}

extern "C" const struct tokenizer_module tokenizer_module = {open_model, encode};
