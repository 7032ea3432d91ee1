#include "cli/command.h"
#include "telephony/worker/worker.h"

static int run(struct app *app, [[maybe_unused]] const struct arguments *arguments)
{
    sip_worker_run(app->arena);
}

const struct command sip_worker_command = {
    .name = CONTROL_COMMAND,
    .usage = CONTROL_COMMAND,
    .details = "The process that speaks SIP and RTP. Beseda starts it itself.",
    .run = run,
};
