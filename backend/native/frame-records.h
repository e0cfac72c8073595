// Splits an object's .eh_frame, so that each section of code has the records that unwind it, and they go if it does.
#pragma once

#include "backend/native/native-object.h"

// Sets `frames` in the sections of code, and adds those new sections to `made`. Reports an error for damaged records.
void split_frame_records(const NativeContext *context, NativeObject *object, NativeSectionList *made);
