#include "telephony/line.h"
#include "telephony/queue.h"
#include "telephony/trunks.h"

#include <stdlib.h>

const struct catalog *telephone_catalog(const struct telephone *telephone)
{
    return &project_snapshot(telephone->options.project)->catalog;
}

static void on_project_changed(void *telephone)
{
    trunks_follow_project(telephone);
    queue_wake(((struct telephone *)telephone)->queue);
}

static void begin_drain(struct telephone *telephone)
{
    if (telephone->is_draining)
        return;
    telephone->is_draining = true;
    trunks_drain(telephone);
    lines_hang_up(telephone, false);
}

static void on_message(struct sip_listener *listener, const json *message)
{
    struct telephone *telephone = CONTAINER_OF(listener, struct telephone, listener);
    if (text_equal(json_get_text(message, "type"), "draining"))
        begin_drain(telephone);
    trunks_take_message(telephone, message);
    lines_take_message(telephone, message);
}

struct telephone *telephone_open(const struct telephone_options *options)
{
    struct telephone *telephone = memory_zeroed(sizeof *telephone);
    *telephone = (struct telephone){*options, options->runtime->loop, {on_message}, {on_project_changed, telephone}};
    telephone->queue = queue_new(telephone);
    if (options->process)
        sip_process_listen(options->process, &telephone->listener);
    project_observe(options->project, &telephone->observer);
    return telephone;
}

static void wait_for_move(struct telephone *telephone)
{
    telephone->has_moved = false;
    loop_run_until(telephone->loop, &telephone->has_moved);
}

void telephone_drain(struct telephone *telephone)
{
    if (!telephone)
        return;
    begin_drain(telephone);
    while (!queue_is_still(telephone->queue) || lines_are_ending(telephone))
        wait_for_move(telephone);
}

void telephone_close(struct telephone *telephone)
{
    if (!telephone)
        return;
    telephone_drain(telephone);
    lines_hang_up(telephone, true);
    while (!queue_is_still(telephone->queue) || telephone->lines.count || telephone->ending_count)
        wait_for_move(telephone);
    project_forget(&telephone->observer);
    if (telephone->options.process)
        sip_process_forget(&telephone->listener);
    trunks_close(telephone);
    queue_free(telephone->queue);
    free(telephone);
}
