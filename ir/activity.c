#include "ir/activity.h"

PER_THREAD Activity current_activity;

Activity begin_activity(const Method *method, const char *stage) {
    Activity outer = current_activity;
    current_activity = (Activity){method, stage};
    return outer;
}
