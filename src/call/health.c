#include "call/health.h"

#include "base/text.h"

void health_note(struct call_health *health, enum call_service service, const char *error)
{
    static const char *const names[SERVICE_COUNT] = {"recognition", "synthesis", "the answer"};
    __auto_type noted = &health->services[service];
    if (!error) {
        noted->state = SERVICE_WORKS;
        noted->first_error = NULL;
    } else if (!noted->first_error) {
        noted->state = noted->state == SERVICE_UNTRIED ? SERVICE_BROKEN : noted->state;
        noted->first_error = text_format(health->arena, "%s failed: %s", names[service], error);
    }
}

void health_give_up(struct call_health *health)
{
    for (size_t service = SERVICE_RECOGNISER; service <= SERVICE_SYNTHESISER; service++)
        if (health->services[service].first_error)
            health->services[service].state = SERVICE_BROKEN;
}

struct call_fault health_fault(const struct call_health *health)
{
    for (size_t service = 0; service < SERVICE_COUNT; service++)
        if (health->services[service].state == SERVICE_BROKEN)
            return (struct call_fault){.end_reason = service == SERVICE_RESPONDER ? "failed" : "speech_failed",
                                       .error = health->services[service].first_error};
    return (struct call_fault){0};
}
