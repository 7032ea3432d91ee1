/* Streams the conversations that match as CSV, no faster than the client takes them. */
#pragma once
#include "api/archive/archive_request.h"

void export_begin(struct archive_request *archive);
