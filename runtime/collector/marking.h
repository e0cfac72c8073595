// Finds the objects that can be reached. Marking an object only queues it; mark_reachable follows its references.
#pragma once

#include "runtime/object.h"

enum { WORK_PER_OBJECT = 8, WORK_PER_CARD = 32, WORK_PER_FRAME = 16 };

// A full collection forgets all marks. A young one keeps them, and queues what old objects in dirty cards refer to.
// Either way, every card is clean afterwards.
void marking_begin(bool is_full);
// A pointer to an object that cannot die is ignored, and so is null.
void mark_object(Object *object);
// Takes each word for a pointer into an object, if it could be one.
void mark_references(const void *start, const void *end);
// The same, but a word may also point just past the end of its object.
void mark_pointers(const void *start, const void *end);
void mark_reachable(void);
// Whether the current collection has found it alive, so far.
bool is_reached(const Object *object);
// Reads every marked object again, and says whether all that they refer to was marked.
bool marking_is_complete(void);
// Roughly how many words marking has read since it began, with each object counted as several.
size_t marking_work(void);
void marking_add_work(size_t amount);
