#include "store/rows/blobs.h"

#include "base/file.h"
#include "base/token.h"

#include <fcntl.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct blob_writer {
    struct arena *arena;
    const char *folder;
    char *temporary_path;
    int descriptor;
    int64_t size;
    EVP_MD_CTX *hash; /* OpenSSL's SHA-256 uses the processor's instructions, and libsodium's does not */
};

char *blob_path(struct arena *arena, const char *folder, const char *digest)
{
    return text_format(arena, "%s/files/%s", folder, digest);
}

static void discard(void *data)
{
    struct blob_writer *writer = data;
    EVP_MD_CTX_free(writer->hash);
    if (writer->descriptor >= 0) {
        close(writer->descriptor);
        unlink(writer->temporary_path);
    }
}

struct error *blob_begin(struct arena *arena, const char *folder, struct blob_writer **out)
{
    struct blob_writer *writer = *out = ARENA_NEW(arena, struct blob_writer);
    *writer = (struct blob_writer){.arena = arena, .folder = folder, .descriptor = -1, .hash = EVP_MD_CTX_new()};
    EVP_DigestInit(writer->hash, EVP_sha256());
    arena_on_free(arena, discard, writer);
    if (!folder)
        return NULL;
    struct error *error = file_make_folder(arena, blob_path(arena, folder, ""));
    if (error)
        return error;
    writer->temporary_path = blob_path(arena, folder, "upload.XXXXXX");
    writer->descriptor = mkostemp(writer->temporary_path, O_CLOEXEC);
    return writer->descriptor < 0 ? file_error(arena, "write", writer->temporary_path) : NULL;
}

struct error *blob_add(struct blob_writer *writer, struct slice bytes)
{
    writer->size += (int64_t)bytes.length;
    if (writer->size > BLOB_MAX_BYTES)
        return error_new(writer->arena, ERROR_TOO_LARGE, "the file is larger than the limit of 2 GiB");
    EVP_DigestUpdate(writer->hash, bytes.data, bytes.length);
    return writer->folder ? file_write_all(writer->arena, writer->descriptor, writer->temporary_path, bytes) : NULL;
}

const char *blob_try(struct blob_writer *writer, struct blob *out)
{
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned length;
    EVP_DigestFinal(writer->hash, digest, &length);
    *out = (struct blob){token_hex(writer->arena, (struct slice){(const char *)digest, length}), writer->size};
    return writer->temporary_path;
}

struct error *blob_finish(struct blob_writer *writer, struct blob *out)
{
    if (!blob_try(writer, out))
        return NULL;
    int descriptor = writer->descriptor;
    writer->descriptor = -1;
    return file_commit(writer->arena, descriptor, writer->temporary_path,
                       blob_path(writer->arena, writer->folder, out->digest));
}

static struct error *copy_in(struct arena *arena, const char *folder, const char *path, struct blob *out)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return file_error(arena, "read", path);
    struct blob_writer *writer;
    struct error *error = blob_begin(arena, folder, &writer);
    char block[65536];
    for (ssize_t count; !error && (count = read(descriptor, block, sizeof block));)
        error = count < 0 ? file_error(arena, "read", path) : blob_add(writer, (struct slice){block, count});
    close(descriptor);
    return error ? error : blob_finish(writer, out);
}

struct error *blob_import(struct arena *arena, const char *folder, const char *path, struct blob *out)
{
    struct error *error = copy_in(arena, NULL, path, out);
    /* One that is here already is touched, so that it is not taken for a leftover before its version is stored. */
    bool is_new = !error && folder && utimensat(AT_FDCWD, blob_path(arena, folder, out->digest), NULL, 0);
    return is_new ? copy_in(arena, folder, path, out) : error;
}
