/*
 * What a child and the server share: two descriptors, and one JSON object a line in each direction. The child's
 * standard error is the same socket, so any other line is what it printed as it crashed.
 */
#pragma once
#include "base/json.h"

#include <sys/socket.h>

#define CHILD_FILE_PATH "/proc/self/fd/3"
enum { CHILD_SOCKET = 0, CHILD_FILE = 3 };

/* Bytes that have been read, and are handed out as whole lines. A zeroed one is empty. */
struct lines {
    struct buffer bytes;
    size_t start, searched; /* of the next line; how far it is known to have no end */
};

void lines_add(struct lines *lines, struct slice bytes);

/* False until a line is whole. The line has no newline, and lasts until the next call of either function. */
bool lines_next(struct lines *lines, struct slice *out);

/* Room for what a message carries beside its bytes: a descriptor, or the identity of its sender. */
union wire_control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(struct ucred))];
};

/* As recv. If the kernel attached a value of this type (SCM_…) and size, it is copied to value. */
ssize_t wire_receive(int socket, struct iovec room, int type, struct iovec value);
