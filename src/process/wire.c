#include "process/wire.h"

#include <string.h>

enum { KEPT_BYTES = 256 * 1024 };

void lines_add(struct lines *lines, struct slice bytes)
{
    buffer_add(&lines->bytes, bytes);
}

bool lines_next(struct lines *lines, struct slice *out)
{
    char *bytes = buffer_text(&lines->bytes);
    char *end = memchr(bytes + lines->searched, '\n', lines->bytes.length - lines->searched);
    if (end) {
        *end = '\0';
        *out = (struct slice){bytes + lines->start, end - bytes - lines->start};
        lines->start = lines->searched = end + 1 - bytes;
        return true;
    }
    if (lines->start)
        buffer_drop_start(&lines->bytes, lines->start);
    if (!lines->bytes.length && lines->bytes.capacity > KEPT_BYTES)
        buffer_free(&lines->bytes);
    lines->start = 0;
    lines->searched = lines->bytes.length;
    return false;
}

ssize_t wire_receive(int socket, struct iovec room, int type, struct iovec value)
{
    union wire_control control;
    /* With no room to spare, the kernel discards whatever else the other side attaches. */
    struct msghdr message = {
        .msg_iov = &room, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = CMSG_LEN(value.iov_len)};
    ssize_t count = recvmsg(socket, &message, 0);
    if (count > 0 && CMSG_FIRSTHDR(&message) && control.header.cmsg_type == type)
        memcpy(value.iov_base, CMSG_DATA(&control.header), value.iov_len);
    return count;
}
