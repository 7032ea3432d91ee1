/* Encryption and signatures under the master key, which is never in the store. Safe from any thread. */
#pragma once
#include "store/store.h"

struct vault;

/*
 * Takes the key from BESEDA_MASTER_KEY, or else from master.key beside the store, made on first use. A store in
 * memory gets a random one. Refuses a key other than the store's own, unless accepts_new_key. *out lives in arena.
 */
[[nodiscard]] struct error *vault_open(struct arena *arena, struct store *store, bool accepts_new_key,
                                       const struct vault **out);

/* A vault whose key is forgotten with the arena. */
const struct vault *vault_new_temporary(struct arena *arena);

/* Text that only vault_unseal with the same purpose can read. */
char *vault_seal(struct arena *arena, const struct vault *vault, const char *purpose, struct slice secret);
bool vault_unseal(struct arena *arena, const struct vault *vault, const char *purpose, const char *sealed,
                  struct slice *out);

/* A signature that is safe in a URL. */
char *vault_sign(struct arena *arena, const struct vault *vault, const char *purpose, struct slice message);
bool vault_verify(struct arena *arena, const struct vault *vault, const char *purpose, struct slice message,
                  const char *signature);
