#include "objects/skeleton_driver.h"

#include "core/memory.h"
#include "engine/stage.h"

bool skeleton_driver_clone_with(Object *object, const Object *original, Object *clone, Error *error)
{
    const Kind *kind = object->kind;
    char *definition = NEW(char, kind->options->size, error);
    if (!definition)
        return false;
    options_default(kind->options, definition);
    kind->describe(object, definition);
    Value *skeleton = (Value *)(definition + options_find(kind->options, "skeleton")->offset);
    bool ok = true;
    if (skeleton->type == VALUE_REFERENCE && skeleton->reference == original) {
        *skeleton = value_reference(REFERENCE_OBJECT, clone);
        ok = stage_create(clone->stage, kind, definition, &(OptionContext){.subject = "clone"}, error) != NULL;
    }
    free(definition);
    return ok;
}
