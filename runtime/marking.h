// Finds the objects that can be reached. Marking an object only queues it; mark_reachable follows its references.
#pragma once

#include "runtime/object.h"

// A full collection forgets all marks. A young one keeps them, and queues what old objects in dirty cards refer to.
// Either way, every card is clean afterwards.
void marking_begin(bool is_full);
// Any pointer that is not into the heap is ignored.
void mark_object(Object *object);
// Takes each word for a pointer into an object or just past its end, if it could be one.
void mark_conservatively(const void *start, const void *end);
void mark_reachable(void);
// Reads every marked object again, and says whether all that they refer to was marked.
bool marking_is_complete(void);
// Roughly how many words marking has read since it began, with each object counted as several.
size_t marking_work(void);
