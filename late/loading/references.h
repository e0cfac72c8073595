// Finds the assembly that a reference means. Unless both are carried, that is for a load context to say, which is
// managed code. So the request fails, the context is asked with the lock released, and the request is made again.
#pragma once

#include "late/late.h"

// One name, as one assembly uses it.
typedef struct Reference Reference;

// What the contexts have said during one request. A refusal holds for no other, since a handler may be added later.
typedef struct Answer {
    Reference *reference;
    Assembly *home; // Null for a refusal.
    const struct Answer *earlier;
} Answer;

void open_references(Late *late);
// These two come before and after the work. The second gives the reference for which it has failed, or null.
void use_answers(Late *late, const Answer *answers);
Reference *wanted_reference(const Late *late);
// Comes once the front end has recovered.
void prepare_to_ask(Late *late, Reference *reference);
// Runs managed code, and may throw. It is not for the work of a request.
Assembly *ask_context(const Reference *reference);
