/* The outbound policy, as a pure function: nothing here connects anywhere. */
#include "net/gate.h"
#include "support.h"

enum verdict { NOBODY, OWNER_ONLY, ANYBODY };

static const struct {
    const char *name, *address;
    enum verdict allowed_for;
} cases[] = {
    {"public IPv4", "93.184.216.34", ANYBODY},
    {"public IPv6", "2a00:1450::1", ANYBODY},
    {"just past a private range", "172.32.0.1", ANYBODY},
    {"on the owner's list", "10.1.2.3", ANYBODY},
    {"private, beside the owner's list", "10.2.0.1", OWNER_ONLY},
    {"private", "172.31.255.255", OWNER_ONLY},
    {"loopback", "127.8.0.1", OWNER_ONLY},
    {"IPv6 loopback", "[::1]", OWNER_ONLY},
    {"unspecified, which reaches this machine", "0.0.0.0", OWNER_ONLY},
    {"carrier-grade NAT", "100.64.0.1", OWNER_ONLY},
    {"unique local", "fd12::1", OWNER_ONLY},
    {"multicast", "224.0.0.1", OWNER_ONLY},
    {"private, mapped into IPv6", "::ffff:192.168.0.1", OWNER_ONLY},
    {"private, inside 6to4", "2002:c0a8:1::", OWNER_ONLY},
    {"link-local, though on the owner's list", "169.254.0.1", NOBODY},
    {"IPv6 link-local", "febf::1", NOBODY},
    {"link-local, mapped into IPv6", "::ffff:169.254.0.1", NOBODY},
    {"link-local, inside NAT64", "64:ff9b::a9fe:1", NOBODY},
};

TEST(policy)
{
    struct networks allowed = {0};
    const char *const listed[] = {"10.1.0.0/16", "169.254.0.0/16"};
    EACH_ROW (text, listed) {
        struct network network;
        expect_success(*text, network_parse(arena, *text, &network));
        LIST_PUSH(arena, allowed.list, network);
    }
    EACH_ROW (row, cases) {
        struct address address;
        assert_true(address_parse(row->address, &address));
        int verdict =
            !gate_refusal(&address, GATE_CONFIGURED, &allowed) + !gate_refusal(&address, GATE_UNTRUSTED, &allowed);
        if (verdict != (int)row->allowed_for)
            fail_msg("%s: got %d, want %d", row->name, verdict, row->allowed_for);
    }
}

TEST(bad_networks)
{
    const char *const texts[] = {"10.0.0.0/33", "10.0.0/8", "shop.example", "::/129", "10.0.0.0/", ""};
    EACH_ROW (text, texts)
        expect_error(*text, network_parse(arena, *text, &(struct network){0}), "such as 10.0.0.0/8");
}

RUN_TESTS(cmocka_unit_test(policy), cmocka_unit_test(bad_networks))
