#include "base/percent.h"

#include <ctype.h>
#include <string.h>
#include <uriparser/Uri.h>

/* uriparser's own encoder stops at a NUL, which would silently cut the value. */
void percent_encode(struct buffer *buffer, struct slice text)
{
    static const char hex[] = "0123456789ABCDEF";
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = text.data[i];
        if (isalnum(byte) || (byte && strchr("-._~", byte)))
            buffer_add_byte(buffer, (char)byte);
        else
            buffer_add(buffer, (struct slice){(char[]){'%', hex[byte >> 4], hex[byte & 15]}, 3});
    }
}

char *percent_decode(struct arena *arena, struct slice text, bool plus_is_space)
{
    char *decoded = slice_copy(arena, text);
    uriUnescapeInPlaceExA(decoded, plus_is_space, URI_BR_DONT_TOUCH);
    return decoded;
}
