// Finds the objects that can be reached. Marking an object only queues it; mark_reachable follows its references.
//
// A large heap is marked in slices, one after each young collection, into the spare bitmap. Then all that lives is old
// and complete. What the program has changed between slices is in dirty cards or among the roots, and both are read
// again each time. So the marks are complete once a slice has nothing left to scan.
#pragma once

#include "runtime/collector/scanning.h"

// A full collection forgets all marks. A young one keeps them, and queues what old objects in dirty cards refer to.
// Either way, every card is clean afterwards. With a team, which marking-team.h has started, full marking is shared.
void marking_begin(bool is_full, bool has_team);
// Whether a slice has begun, and the last has not ended.
bool marking_is_sliced(void);
// Follows a young collection. The caller then marks the roots.
void marking_begin_slice(void);
// Scans until the deadline, in platform_nanoseconds, and says whether nothing is left.
bool marking_end_slice(uint64_t deadline);
// Directly after a slice that has left nothing: the collection goes on as a full one.
void marking_adopt_slices(void);
// After a full collection's marking, and before any block is freed.
void marking_end_full(void);

// A pointer to an object that cannot die is ignored, and so is null.
void mark_object(Object *object);
// Takes each word for a pointer into an object, if it could be one.
void mark_references(const void *start, const void *end);
// The same, but a word may also point just past the end of its object.
void mark_pointers(const void *start, const void *end);
void mark_reachable(void);
// Whether an object that was old when this collection began overlaps so many bytes from an offset in the heap.
bool is_overlapped_by_old(size_t offset, size_t size);
// Whether the current collection has found it alive, so far.
bool is_reached(const Object *object);
// Reads every marked object again, and says whether all that they refer to was marked.
bool marking_is_complete(void);
// Roughly how many words marking has read since it began, with each object counted as several.
size_t marking_work(void);
void marking_add_work(size_t amount);
