// In place of collector/marking-team.c. One core marks, while the others stand still.
#include "runtime/collector/marking-team.h"

bool marking_team_start(void) { return false; }

void marking_team_drain(Marker *marker, Object **room, size_t room_count, uint64_t deadline) {
    (void)marker, (void)room, (void)room_count, (void)deadline;
}
