/* What a person sees at the end of signing in to a tool, in English or Russian. */
#pragma once
#include "api/core/route.h"

enum sign_in_page { PAGE_CONNECTED, PAGE_DECLINED, PAGE_STALE, PAGE_FAILED };

/* Ends the request. detail may be NULL. */
void sign_in_page_send(struct request *request, enum sign_in_page page, const char *detail);
