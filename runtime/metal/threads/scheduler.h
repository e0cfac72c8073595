// Decides which thread each core runs. Those that are ready take turns in one queue, and a core with none halts.
//
// A thread's stack holds all its state. One that is preempted has its InterruptState there, and then switches as one
// that blocks does. So each switch is a call, which returns when the thread runs again, perhaps on another core.
#pragma once

#include "runtime/metal/kernel-thread.h"

#pragma GCC visibility push(hidden)

// Odd while a collection is stopping the other cores or has stopped them. No thread is given a core then.
extern volatile uint64_t stop_number;

// These take and release the scheduler's lock, which is held across a switch. The second gets what the first gave.
bool scheduler_enter(void);
void scheduler_leave(bool were_interrupts_enabled);

// The caller of these holds the lock.
void make_ready(Thread *thread);
// Tells an idle core about each thread that is ready.
void summon_idle_cores(void);
// Runs that thread on this core. The caller has set the stage of its own.
void switch_to(Thread *next);
// Likewise the first that is ready, or else the idle thread. Says whether one was ready.
bool switch_away(void);
// Goes to the back of the queue, if another is ready for this core. Says whether one was.
bool give_way(void);
// Blocks the calling thread. The deadline is in platform_nanoseconds, or zero.
void block_on(const int *word, uint64_t deadline);
void wake_all(const int *word);
// For an interrupt. It wakes those whose time has come, and ends the slice of the interrupted thread if that is due.
void serve_timer(bool may_preempt);
// How long the cores together have run threads.
uint64_t busy_nanoseconds(void);

// What a core's idle thread runs.
_Noreturn void run_idle(void *nothing);

#pragma GCC visibility pop
