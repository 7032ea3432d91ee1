#include "store/vault.h"

#include "base/file.h"
#include "base/token.h"
#include "store/resources.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

enum {
    NONCE_BYTES = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES,
    TAG_BYTES = crypto_aead_xchacha20poly1305_ietf_ABYTES,
    SHORTEST_MASTER_KEY = 32,
};

struct vault {
    unsigned char sealing_key[crypto_aead_xchacha20poly1305_ietf_KEYBYTES];
    unsigned char signing_key[crypto_generichash_KEYBYTES];
};

static const unsigned char *bytes_of(const char *text)
{
    return (const unsigned char *)text;
}

static const struct vault *vault_from(struct arena *arena, struct slice master_key)
{
    struct vault *vault = ARENA_NEW(arena, struct vault);
    unsigned char root[crypto_kdf_KEYBYTES];
    crypto_generichash(root, sizeof root, bytes_of(master_key.data), master_key.length, NULL, 0);
    crypto_kdf_derive_from_key(vault->sealing_key, sizeof vault->sealing_key, 1, "besedakd", root);
    crypto_kdf_derive_from_key(vault->signing_key, sizeof vault->signing_key, 2, "besedakd", root);
    sodium_memzero(root, sizeof root);
    return vault;
}

const struct vault *vault_new_temporary(struct arena *arena)
{
    return vault_from(arena, slice_of(token_new_secret(arena, "")));
}

struct opening {
    const char *key_path;
    bool accepts_new_key;
    const struct vault *vault;
};

static struct error *read_master_key(struct arena *arena, const char *path, bool may_make, struct slice *out)
{
    *out = slice_of(getenv("BESEDA_MASTER_KEY"));
    struct error *error = out->length ? NULL : file_read(arena, path, 4096, out);
    if (error && error->code == ERROR_NOT_FOUND && may_make) {
        *out = slice_of(token_new_secret(arena, ""));
        error = file_write(arena, path, *out);
    }
    *out = slice_trim(*out);
    if (!error && out->length < SHORTEST_MASTER_KEY)
        return error_new(arena, ERROR_INVALID, "it must have at least %d characters, as from \"openssl rand -hex 32\"",
                         SHORTEST_MASTER_KEY);
    return error;
}

/* In a write transaction, so that two processes starting at once agree on the key. */
static void open_with_check(struct transaction *transaction, void *data)
{
    static const char fact[] = "master_key_check";
    struct opening *opening = data;
    struct arena *arena = transaction->arena;
    const char *expected = opening->accepts_new_key ? NULL : fact_get(transaction, fact);
    struct slice master_key;
    struct error *error =
        transaction->error ? transaction->error : read_master_key(arena, opening->key_path, !expected, &master_key);
    if (!error) {
        opening->vault = vault_from(arena, master_key);
        const char *check = vault_sign(arena, opening->vault, fact, slice_of(""));
        if (!expected)
            fact_set(transaction, fact, check);
        else if (!text_equal(check, expected))
            error = error_new(arena, ERROR_FORBIDDEN, "it is not the one that this store was made with");
    }
    if (error && expected)
        error->message = text_format(arena,
                                     "%s. Set BESEDA_MASTER_KEY or put back %s. If the key is lost, serve once "
                                     "with --new-master-key and enter the secrets again",
                                     error->message, opening->key_path);
    transaction_fail(transaction, error_prefix(arena, error, "the master key"));
}

struct error *vault_open(struct arena *arena, struct store *store, bool accepts_new_key, const struct vault **out)
{
    if (!store_folder(store)) {
        *out = vault_new_temporary(arena);
        return NULL;
    }
    struct opening opening = {text_format(arena, "%s/master.key", store_folder(store)), accepts_new_key};
    struct error *error = store_write_now(store, arena, open_with_check, &opening);
    *out = opening.vault;
    return error;
}

char *vault_seal(struct arena *arena, const struct vault *vault, const char *purpose, struct slice secret)
{
    size_t size = NONCE_BYTES + secret.length + TAG_BYTES;
    unsigned char *box = arena_reserve(arena, size);
    randombytes_buf(box, NONCE_BYTES);
    crypto_aead_xchacha20poly1305_ietf_encrypt(box + NONCE_BYTES, NULL, bytes_of(secret.data), secret.length,
                                               bytes_of(purpose), strlen(purpose), NULL, box, vault->sealing_key);
    return base64_encode(arena, (struct slice){(const char *)box, size}, BASE64_URL);
}

bool vault_unseal(struct arena *arena, const struct vault *vault, const char *purpose, const char *sealed,
                  struct slice *out)
{
    struct slice box;
    if (!base64_decode(arena, slice_of(sealed), BASE64_URL, &box) || box.length < NONCE_BYTES + TAG_BYTES)
        return false;
    unsigned char *secret = arena_alloc(arena, box.length);
    *out = (struct slice){(const char *)secret, box.length - NONCE_BYTES - TAG_BYTES};
    return crypto_aead_xchacha20poly1305_ietf_decrypt(secret, NULL, NULL, bytes_of(box.data) + NONCE_BYTES,
                                                      box.length - NONCE_BYTES, bytes_of(purpose), strlen(purpose),
                                                      bytes_of(box.data), vault->sealing_key) == 0;
}

char *vault_sign(struct arena *arena, const struct vault *vault, const char *purpose, struct slice message)
{
    unsigned char signature[crypto_generichash_BYTES];
    crypto_generichash_state state;
    crypto_generichash_init(&state, vault->signing_key, sizeof vault->signing_key, sizeof signature);
    crypto_generichash_update(&state, bytes_of(purpose), strlen(purpose) + 1);
    crypto_generichash_update(&state, bytes_of(message.data), message.length);
    crypto_generichash_final(&state, signature, sizeof signature);
    return base64_encode(arena, (struct slice){(const char *)signature, sizeof signature}, BASE64_URL);
}

bool vault_verify(struct arena *arena, const struct vault *vault, const char *purpose, struct slice message,
                  const char *signature)
{
    const char *expected = vault_sign(arena, vault, purpose, message);
    return strlen(signature) == strlen(expected) && sodium_memcmp(signature, expected, strlen(expected)) == 0;
}
