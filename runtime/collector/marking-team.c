// A marker with nothing to do says that it is hungry. One that has work then moves the bottom of its stack, where the
// most is likely to hang, to a pool. The collecting thread never waits for a helper that has taken nothing, so helpers
// may be late or gone.
#include "runtime/collector/marking-team.h"

#include "runtime/platform.h"

#include <string.h>

enum { MOST_HELPERS = 15, MOST_SHARED = 256, ENTRIES_PER_BATCH = 256, LEAST_SHARED_STACK = 4, CACHE_LINE_SIZE = 64 };

static struct {
    bool is_started;
    uint32_t helper_count;
    // The lock guards all below. The volatile ones are also read without it.
    bool lock;
    volatile bool is_open, is_hungry;
    volatile uint32_t busy_count, pool_count;
    uint64_t deadline;
    Object *pool[MOST_SHARED];
    struct {
        _Alignas(CACHE_LINE_SIZE) Marker marker; // A helper touches it only while it counts as busy.
    } helpers[MOST_HELPERS];
} team;

static void lock_team(void) {
    for (uint32_t round = 0; __atomic_test_and_set(&team.lock, __ATOMIC_ACQUIRE); round++) platform_relax(round);
}

static void unlock_team(void) { __atomic_clear(&team.lock, __ATOMIC_RELEASE); }

static bool is_in_time(void) { return platform_nanoseconds() < team.deadline; }

static void give_work(Marker *marker) {
    size_t depth = (size_t)(marker->top - marker->bottom);
    if (depth < LEAST_SHARED_STACK || team.pool_count) return;
    lock_team();
    uint32_t count = team.pool_count ? 0 : depth / 2 < MOST_SHARED ? (uint32_t)depth / 2 : MOST_SHARED;
    marker->top -= count;
    memcpy(team.pool, marker->bottom, count * sizeof(Object *));
    memcpy(marker->bottom, marker->top, count * sizeof(Object *));
    team.pool_count += count;
    team.is_hungry = false;
    unlock_team();
}

// The marker is busy if this succeeds.
static bool take_work(Marker *marker) {
    if (!team.pool_count) {
        if (!team.is_hungry) team.is_hungry = true;
        return false;
    }
    lock_team();
    uint32_t count = team.is_open && is_in_time() ? team.pool_count : 0;
    if (count) {
        marker_adopt(marker, team.pool, count);
        team.pool_count = 0;
        team.busy_count++;
    }
    unlock_team();
    return count != 0;
}

static void work_while_busy(Marker *marker) {
    while (marker_drain(marker, ENTRIES_PER_BATCH) && is_in_time())
        if (team.is_hungry) give_work(marker);
    lock_team();
    team.busy_count--;
    unlock_team();
}

static bool close_if_done(void) {
    if (team.busy_count) return false;
    lock_team();
    if (!team.busy_count && (!team.pool_count || !is_in_time())) team.is_open = false;
    unlock_team();
    return !team.is_open;
}

static void work_while_open(Marker *marker, bool may_close) {
    for (uint32_t round = 0; may_close ? !close_if_done() : team.is_open; round++) {
        if (take_work(marker)) {
            work_while_busy(marker);
            round = 0;
        } else {
            platform_relax(round);
        }
    }
}

static void help(uint32_t index) { work_while_open(&team.helpers[index].marker, false); }

bool marking_team_start(void) {
    if (!team.is_started) team.helper_count = platform_start_helpers(help, MOST_HELPERS);
    team.is_started = true;
    return team.helper_count != 0;
}

void marking_team_drain(Marker *marker, Object **room, size_t room_count, uint64_t deadline) {
    size_t share = room_count / team.helper_count;
    marker->is_shared = true;
    lock_team();
    for (uint32_t i = 0; i < team.helper_count; i++) {
        Marker *helper = &team.helpers[i].marker;
        *helper = *marker;
        helper->bottom = helper->top = room + i * share;
        helper->end = helper->bottom + share;
    }
    team.deadline = deadline;
    team.busy_count = 1;
    team.is_open = true;
    unlock_team();
    platform_wake_helpers();
    work_while_busy(marker);
    work_while_open(marker, true);

    marker->is_shared = false;
    marker_adopt(marker, team.pool, team.pool_count);
    team.pool_count = 0;
    for (uint32_t i = 0; i < team.helper_count; i++) {
        const Marker *helper = &team.helpers[i].marker;
        marker_adopt(marker, helper->bottom, (size_t)(helper->top - helper->bottom));
    }
}
