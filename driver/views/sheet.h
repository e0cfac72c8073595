// One method's part of the page, as the JSON that page/sheet.js describes and reads.
#pragma once

#include <jansson.h>

#include "driver/views/comparison.h"
#include "driver/views/directory.h"

// Of the method with that index in the directory. The caller frees the value.
json_t *sheet_json(Directory *directory, uint32_t index, const ComparisonList *comparisons);
