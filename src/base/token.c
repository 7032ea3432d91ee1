#include "base/token.h"

#include "base/clock.h"

#include <openssl/hmac.h>
#include <sodium.h>
#include <string.h>

char *token_hex(struct arena *arena, struct slice bytes)
{
    size_t size = bytes.length * 2 + 1;
    return sodium_bin2hex(arena_reserve(arena, size), size, (const unsigned char *)bytes.data, bytes.length);
}

char *token_new_id(struct arena *arena, const char *prefix)
{
    char random[10];
    randombytes_buf(random, sizeof random);
    return text_format(arena, "%s%012llx%s", prefix, (long long)clock_now_ms(),
                       token_hex(arena, (struct slice){random, sizeof random}));
}

char *token_new_secret(struct arena *arena, const char *prefix)
{
    char random[32];
    randombytes_buf(random, sizeof random);
    return text_format(arena, "%s%s", prefix, token_hex(arena, (struct slice){random, sizeof random}));
}

char *token_sha256(struct arena *arena, struct slice bytes)
{
    unsigned char digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(digest, (const unsigned char *)bytes.data, bytes.length);
    return token_hex(arena, (struct slice){(const char *)digest, sizeof digest});
}

static int variant_of(enum base64_alphabet alphabet)
{
    return alphabet == BASE64_URL ? sodium_base64_VARIANT_URLSAFE_NO_PADDING : sodium_base64_VARIANT_ORIGINAL;
}

char *base64_encode(struct arena *arena, struct slice bytes, enum base64_alphabet alphabet)
{
    size_t size = sodium_base64_encoded_len(bytes.length, variant_of(alphabet));
    return sodium_bin2base64(arena_reserve(arena, size), size, (const unsigned char *)bytes.data, bytes.length,
                             variant_of(alphabet));
}

bool base64_decode(struct arena *arena, struct slice text, enum base64_alphabet alphabet, struct slice *out)
{
    unsigned char *bytes = arena_alloc(arena, text.length + 1);
    out->data = (const char *)bytes;
    return sodium_base642bin(bytes, text.length, text.data, text.length, " \r\n", &out->length, NULL,
                             variant_of(alphabet)) == 0;
}

struct slice token_hmac_sha256(struct arena *arena, struct slice key, struct slice bytes)
{
    unsigned char *digest = arena_reserve(arena, EVP_MAX_MD_SIZE);
    unsigned length = 0;
    HMAC(EVP_sha256(), key.data, (int)key.length, (const unsigned char *)bytes.data, bytes.length, digest, &length);
    return (struct slice){(char *)digest, length};
}

bool token_equal(const char *left, const char *right)
{
    return left && right && strlen(left) == strlen(right) && !sodium_memcmp(left, right, strlen(left));
}
