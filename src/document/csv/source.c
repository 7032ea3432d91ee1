#include "document/csv/source.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct error *csv_source_open(struct arena *arena, int file, const char *encoding, const char *scratch_path,
                              struct csv_source *out)
{
    *out = (struct csv_source){.file = file, .decoded = -1, .encoding = encoding};
    if (!encoding)
        return NULL;
    out->converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)out->converter == -1)
        return error_at(
            arena,
            error_new(arena, ERROR_INVALID, "the encoding %s is unknown; use a name such as windows-1251", encoding),
            "encoding");
    out->decoded = open(scratch_path, O_RDWR | O_CREAT | O_EXCL, 0600);
    return out->decoded < 0 || unlink(scratch_path) ? file_error(arena, "write", scratch_path) : NULL;
}

static struct error *map(struct arena *arena, int file, struct slice *out)
{
    struct stat status;
    if (fstat(file, &status))
        return file_error(arena, "read", "it");
    *out = status.st_size ? (struct slice){mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0), status.st_size}
                          : slice_of("");
    return out->data == MAP_FAILED ? file_error(arena, "read", "it") : NULL;
}

/* The first line that is not UTF-8 text, or 0. */
static unsigned first_bad_line(struct slice bytes, struct slice *line)
{
    if (text_is_utf8(bytes) && !memchr(bytes.data, '\0', bytes.length))
        return 0;
    const char *at = bytes.data, *end = at + bytes.length;
    for (unsigned number = 1;; number++, at += line->length + 1) {
        const char *line_end = memchr(at, '\n', end - at);
        *line = (struct slice){at, (line_end ? line_end : end) - at};
        if (!text_is_utf8(*line) || memchr(at, '\0', line->length))
            return number;
    }
}

static struct error *decode(struct arena *arena, const struct csv_source *source, struct slice bytes)
{
    char *input = (char *)bytes.data, block[65536];
    for (size_t left = bytes.length; left;) {
        char *output = block;
        size_t room = sizeof block;
        if (iconv(source->converter, &input, &left, &output, &room) == (size_t)-1 && errno != E2BIG)
            return error_at(arena,
                            error_new(arena, ERROR_INVALID,
                                      "it is neither UTF-8 nor %s, at byte %zu; set encoding to the one that it is in",
                                      source->encoding, bytes.length - left + 1),
                            "encoding");
        struct error *error = file_write_all(arena, source->decoded, "its text", (struct slice){block, output - block});
        if (error)
            return error;
    }
    return NULL;
}

static bool starts_with(struct slice bytes, const char *mark)
{
    return bytes.length >= strlen(mark) && !memcmp(bytes.data, mark, strlen(mark));
}

static struct error *not_text(struct arena *arena, struct slice bytes, unsigned number, struct slice line)
{
    bool is_utf16 = starts_with(bytes, "\xFF\xFE") || starts_with(bytes, "\xFE\xFF");
    if (!is_utf16 && memchr(line.data, '\0', line.length))
        return error_new(arena, ERROR_INVALID, "line %u holds a NUL byte, so it is not text; save it as CSV in UTF-8",
                         number);
    return error_at(arena,
                    error_new(arena, ERROR_INVALID,
                              "line %u is not UTF-8; save the file as CSV UTF-8, or set the tool's encoding, as in "
                              "\"encoding: %s\"",
                              number, is_utf16 ? "utf-16" : "windows-1251"),
                    "encoding");
}

struct error *csv_source_text(struct arena *arena, const struct csv_source *source, struct slice *out)
{
    struct slice bytes = slice_of(""), line;
    struct error *error = map(arena, source->file, &bytes);
    if (error)
        return error;
    *out = bytes;
    unsigned bad_line = first_bad_line(bytes, &line);
    if (bad_line && source->encoding && slice_without_bom(bytes).length == bytes.length) {
        if ((error = decode(arena, source, bytes)) || (error = map(arena, source->decoded, out)))
            return error;
        bad_line = first_bad_line(*out, &line);
    }
    if (bad_line)
        return not_text(arena, bytes, bad_line, line);
    *out = slice_without_bom(*out);
    return NULL;
}
