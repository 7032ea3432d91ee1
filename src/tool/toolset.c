#include "tool/toolset.h"

void toolset_open(struct toolset *toolset)
{
    LIST_EACH (tool, toolset->tools.list)
        LIST_EACH (function, (*tool)->functions.list)
            if (toolset->includes_hidden || function_is_offered(toolset->arena, *function, toolset->caller))
                LIST_PUSH(toolset->arena, toolset->functions.list, *function);
    task_defer(&toolset->task, toolset->runtime->loop, toolset->on_ready, toolset->user);
}
