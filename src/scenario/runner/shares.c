#include "scenario/runner/shares.h"

#include "base/map.h"
#include "scenario/script/protocol.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/*
 * Turns that have each got a part of what they need would wait for one another forever. So beside the pool there is a
 * reserve for one whole turn, which goes to the one that has waited longest.
 */
enum { POOL_BYTES = 256 * 1024 * 1024, MODEST_BYTES = 16 * 1024 * 1024 };

static struct map shares;
static TAILQ_HEAD(, claim) waiting = TAILQ_HEAD_INITIALIZER(waiting);
static const struct claim *reserve_holder;
static size_t pooled_bytes;

struct user_share *share_open(const char *user)
{
    struct user_share *share = map_get(&shares, user);
    if (!share) {
        size_t size = strlen(user) + 1;
        share = memory_zeroed(sizeof *share + size);
        map_put(&shares, memcpy(share->user, user, size), share);
    }
    share->references++;
    return share;
}

void share_close(struct user_share *share)
{
    if (--share->references)
        return;
    map_remove(&shares, share->user);
    free(share);
}

/* The pool's last quarter is kept for users who need little. */
static bool fits_pool(const struct claim *claim)
{
    size_t more = claim->wanted_bytes - claim->held_bytes;
    return pooled_bytes + more <=
           (claim->share->claimed_bytes + more <= MODEST_BYTES ? POOL_BYTES : POOL_BYTES / 4 * 3);
}

static struct claim *next_to_grant(void)
{
    struct claim *claim, *best = NULL;
    TAILQ_FOREACH (claim, &waiting, link)
        if ((claim == reserve_holder || fits_pool(claim)) &&
            (!best || claim->share->claimed_bytes < best->share->claimed_bytes))
            best = claim;
    if (!best && !reserve_holder && (best = TAILQ_FIRST(&waiting))) {
        reserve_holder = best;
        pooled_bytes -= best->held_bytes;
    }
    return best;
}

static void grant_what_fits(void)
{
    for (struct claim *claim; (claim = next_to_grant());) {
        size_t more = claim->wanted_bytes - claim->held_bytes;
        TAILQ_REMOVE(&waiting, claim, link);
        pooled_bytes += claim == reserve_holder ? 0 : more;
        claim->share->claimed_bytes += more;
        claim->held_bytes = claim->wanted_bytes;
        claim->on_granted(claim);
    }
}

void claim_raise(struct claim *claim, size_t bytes)
{
    bytes = MIN(bytes, TURN_MAX_BYTES);
    if (bytes <= claim->held_bytes) {
        claim->on_granted(claim);
        return;
    }
    claim->wanted_bytes = bytes;
    TAILQ_INSERT_TAIL(&waiting, claim, link);
    grant_what_fits();
}

void claim_release(struct claim *claim)
{
    if (claim->wanted_bytes > claim->held_bytes)
        TAILQ_REMOVE(&waiting, claim, link);
    if (claim == reserve_holder)
        reserve_holder = NULL;
    else
        pooled_bytes -= claim->held_bytes;
    claim->share->claimed_bytes -= claim->held_bytes;
    claim->held_bytes = claim->wanted_bytes = 0;
    grant_what_fits();
}
