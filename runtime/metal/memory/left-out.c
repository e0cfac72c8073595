// The parts of the collector that a kernel does without.
#include "runtime/collector/heap-stress.h"
#include "runtime/collector/marking-team.h"

// One core marks, while the others stand still.

bool marking_team_start(void) { return false; }

void marking_team_drain(Marker *marker, Object **room, size_t room_count, uint64_t deadline) {
    (void)marker, (void)room, (void)room_count, (void)deadline;
}

// There is no environment to ask for a stress run.

void verify_heap(void) {}

void poison_garbage(bool is_full) { (void)is_full; }
