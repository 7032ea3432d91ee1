#include "model/preset.h"

#include "base/buffer.h"
#include "lists.h"

#define X(name) extern const struct model_api name##_api;
MODEL_APIS(X)
#undef X

static const struct preset presets[] = {
    /* These two have no address of their own, so that a forgotten base_url cannot send another provider's key to
       OpenAI. */
    {"openai", &openai_api, .has_responses = true},
    {"responses", &responses_api},
    {"anthropic", &anthropic_api, "https://api.anthropic.com/v1", "X-Api-Key", "", .claude_prefix = "",
     .needs_plain_keys = true},
    {"gigachat", &gigachat_api, "https://api.giga.chat/v1",
     .token_url = "https://ngw.devices.sberbank.ru:9443/api/v2/oauth", .dialect = DIALECT_SKELETON},
    {"gemini", &openai_api, "https://generativelanguage.googleapis.com/v1beta/openai", .dialect = DIALECT_OPENAPI,
     .needs_leading_letter = true, .needs_signature = true},
    {"yandexgpt", &openai_api, "https://ai.api.cloud.yandex.net/v1", .key_scheme = "Api-Key ",
     .has_folder_in_model = true},
    {"deepseek", &openai_api, "https://api.deepseek.com", .needs_reasoning = true},
    {"openrouter", &openai_api, "https://openrouter.ai/api/v1", .claude_prefix = "anthropic/",
     .needs_plain_keys = true},
    {"azure", &openai_api, .key_header = "api-key", .key_scheme = "", .has_responses = true},
    {"vllm", &openai_api, "http://127.0.0.1:8000/v1", .refuses_reasoning = true, .has_tools_after_prompt = true},
    {"ollama", &openai_api, "http://127.0.0.1:11434/v1", .context_tokens = 4096, .lacks_tool_choice = true,
     .has_tools_after_prompt = true},
    {"llama.cpp", &openai_api, .has_tools_after_prompt = true},
};

struct error *preset_find(struct arena *arena, const char *name, const struct preset **out)
{
    struct buffer names = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(presets); i++) {
        *out = &presets[i];
        if (text_equal(presets[i].name, name))
            return NULL;
        buffer_join(&names, ", ", presets[i].name);
    }
    return error_new(arena, ERROR_INVALID, "\"%s\" is not an API that Beseda speaks; use one of: %s", name,
                     buffer_text(&names));
}
