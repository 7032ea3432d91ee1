/* Keeps a trunk registered, and the way back through NAT open. */
#pragma once
#include "telephony/worker/carrier.h"

/* The carrier is borrowed. */
struct registration *registration_start(struct carrier *carrier);

/* Accepts NULL. */
void registration_end(struct registration *registration, bool removes_binding);
