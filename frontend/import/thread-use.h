// Whether the program has threads. That is false until reachability finds a way to start one or be called from one, or
// an object with a finalizer, which runs on one. Bodies that asked before then are imported again, so a program with
// one thread has no trace of the others.
#pragma once

#include "frontend/import/builder.h"

// The answer for now. It notes that the method being built depends on it.
bool builds_for_threads(Builder *builder);
// Emits the call that gives the program threads once it is reached.
void emit_use_of_threads(Builder *builder);
// If the answer has changed, this adds the methods whose bodies are wrong now.
void find_bodies_without_threads(Frontend *frontend, MethodList *stale);
