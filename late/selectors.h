// Numbers the virtual methods that late code calls. Those that the image calls too keep their numbers and slots.
#pragma once

#include "backend/codegen/code.h"
#include "late/late.h"

void open_selectors(Late *late);
// Gives the method a number and a slot in `facts`.
void add_selector(Late *late, Method *method, LinkFacts *facts);
Method *method_of_selector(Late *late, uint32_t number);
// NO_SLOT if it has none.
uint32_t slot_of_selector(uint32_t number);
