#include "ir/activity.h"

_Thread_local Activity current_activity;

Activity begin_activity(const Method *method, const char *stage) {
    Activity outer = current_activity;
    current_activity = (Activity){method, stage};
    return outer;
}
