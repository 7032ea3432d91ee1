/* The inside of a telephone, for the files of this folder. */
#pragma once
#include "telephony/telephone.h"

struct telephone {
    struct telephone_options options;
    struct loop *loop;
    struct sip_listener listener;
    struct project_observer observer;
    struct map trunks, probes; /* by the ids that the process knows them by */
    struct map lines;
    struct queue *queue;
    size_t ending_count; /* of conversations that are being ended */
    bool is_draining;
    bool has_moved; /* set whenever a wait for the lines or the queue may be over */
};

const struct catalog *telephone_catalog(const struct telephone *telephone);
