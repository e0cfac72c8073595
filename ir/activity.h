// What each thread of the compiler is working on. It is read only to report a crash, which is why it is a global.
#pragma once

#include "ir/type.h"

// The late compiler runs on one thread at a time, and is built with this empty.
#ifndef PER_THREAD
#define PER_THREAD _Thread_local
#endif

typedef struct Activity {
    const Method *method; // Null between methods.
    const char *stage;    // "import", a pass, or "asm".
} Activity;

extern PER_THREAD Activity current_activity;

// Returns the activity that it interrupts, for the caller to put back.
Activity begin_activity(const Method *method, const char *stage);
