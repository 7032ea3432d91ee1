/* What guests have used of their daily limits. */
#include "api/core/route.h"
#include "base/clock.h"
#include "base/embed.h"
#include "conversation/guests/admission.h"
#include "store/room.h"

#include <math.h>

EMBED(guest_usage_schemas, "api/admin/guest_usage_routes.yaml");

enum { SHOWN_ADDRESSES = 20, SHOWN_DAYS = 30 };

static json *describe_amounts(struct arena *arena, const int64_t amounts[GUEST_MEASURE_COUNT])
{
    json *view = json_new_object(arena);
    for (size_t i = 0; i < GUEST_MEASURE_COUNT; i++)
        json_set(arena, view, guest_units[i].name,
                 json_new_number(arena, round(1000.0 * (double)amounts[i] / (double)guest_units[i].size) / 1000));
    return view;
}

static json *describe_use(struct arena *arena, const struct settings *settings, const struct guest_usage *usage)
{
    json *view = json_new_object(arena), *reached = json_new_array(arena);
    int64_t limits[GUEST_MEASURE_COUNT];
    for (enum guest_measure measure = 0; measure < GUEST_MEASURE_COUNT; measure++) {
        limits[measure] = daily_limit(settings, measure, usage->address);
        if (usage->amounts[measure] >= limits[measure])
            json_push(arena, reached, json_new_text(arena, daily_limit_name(measure, usage->address)));
    }
    json_set_text(arena, view, "address", *usage->address ? usage->address : NULL);
    json_set(arena, view, "used", describe_amounts(arena, usage->amounts));
    json_set(arena, view, "limits", describe_amounts(arena, limits));
    json_set(arena, view, "reached", reached);
    return view;
}

static void read_usage(struct transaction *transaction, void *data)
{
    struct request *request = data;
    struct arena *arena = request->arena;
    const struct settings *settings = settings_of(&request->snapshot->catalog);
    int64_t limits[GUEST_MEASURE_COUNT];
    daily_limits_of_address(settings, limits);
    struct guest_usages today =
        guest_usage_heaviest(transaction, json_get_text(request->state, "date"), limits, SHOWN_ADDRESSES + 1);
    json_set(arena, request->state, "total",
             describe_use(arena, settings, &(struct guest_usage){.address = ALL_GUESTS}));
    json *addresses = json_set_array(arena, request->state, "addresses");
    LIST_EACH (usage, today.list) {
        if (*usage->address)
            json_push(arena, addresses, describe_use(arena, settings, usage));
        else
            json_set(arena, request->state, "total", describe_use(arena, settings, usage));
    }
    struct guest_usages totals = guest_usage_days(transaction, SHOWN_DAYS);
    json *days = json_set_array(arena, request->state, "days");
    LIST_EACH (usage, totals.list) {
        json *day = json_push(arena, days, json_new_object(arena));
        json_set_text(arena, day, "date", usage->day);
        json_set(arena, day, "used", describe_amounts(arena, usage->amounts));
    }
}

/* Behind the ledger's own write. */
static void read_after_saving(struct store *store, struct store_job *job)
{
    job->is_concurrent = true;
    store_write(store, job);
}

static void get_usage(struct request *request)
{
    static const char *const disks[] = {
        [STORE_HAS_ROOM] = "ok", [STORE_NEARLY_FULL] = "nearly_full", [STORE_FULL] = "full"};
    struct arena *arena = request->arena;
    struct guest_ledger *ledger = dialog_guest_ledger(request->api->options.dialog);
    const struct guest_day *today = guest_ledger_today(ledger);
    json *reply = request->state = json_new_object(arena);
    json_set_text(arena, reply, "date", text_copy(arena, today->date));
    json_set_text(arena, reply, "resets_at", clock_format_utc(arena, today->ends_at));
    json_set_text(arena, reply, "disk", disks[store_room(request->api->options.runtime->store)]);
    guest_ledger_save(ledger);
    request_reply_from_store(request, read_after_saving, read_usage);
}

static const struct route routes[] = {
    {"GET", "/v1/admin/guest-usage", "What guests have used of their daily limits", get_usage,
     .scope = SCOPE_ADMIN_READ, .reply = "GuestUsage"},
};

const struct route_group guest_usage_routes = {routes, COUNT_OF(routes), guest_usage_schemas};
