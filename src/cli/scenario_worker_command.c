#include "cli/command.h"
#include "scenario/script/protocol.h"
#include "scenario/script/worker.h"

static int run(struct app *app, [[maybe_unused]] const struct arguments *arguments)
{
    scenario_worker_run(app->arena);
}

const struct command scenario_worker_command = {
    .name = SCENARIO_WORKER_COMMAND,
    .usage = SCENARIO_WORKER_COMMAND,
    .details = "The sandboxed process that runs a scenario's scripts. Beseda starts it itself.",
    .run = run,
};
