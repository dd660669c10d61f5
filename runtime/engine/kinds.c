/* The list of the kinds of object. */
#include "engine/object.h"

const Kind *const object_kinds[] = {
    NULL,
};
