#include "motion/feet/feet.h"

#include "core/hash.h"
#include "motion/feet/feet_state.h"
#include "motion/saved_state.h"

#include <string.h>

static void archive_goal(Archive *archive, FootGoal *goal, SwingPath *path)
{
    archive_bytes(archive, goal, offsetof(FootGoal, is_stale) + sizeof goal->is_stale);
    ARCHIVE(archive, path->last);
    path->last = int_max(0, int_min(path->last, MOST_PATH_CORNERS - 1));
    archive_bytes(archive, path->corners, (size_t)(path->last + 1) * sizeof(PathCorner));
}

static void archive_support(Archive *archive, Support *support)
{
    size_t length = strlen(support->name);
    ARCHIVE(archive, length);
    length = length < LIMIT_NAME ? length : LIMIT_NAME;
    archive_bytes(archive, support->name, length);
    support->name[length] = '\0';
    if (length == 0)
        return;
    ARCHIVE(archive, support->position);
    ARCHIVE(archive, support->rotation);
}

/* Up to the padding after its flags, a foot is plain data, and so is its goal. */
static void archive_feet(Archive *archive, Feet *feet)
{
    ARCHIVE(archive, feet->has_past);
    if (!feet->has_past)
        return;
    ARCHIVE(archive, feet->past);
    for (int i = 0; i < feet->count; i++) {
        FootState *foot = &feet->limbs[i].foot;
        archive_bytes(archive, foot, offsetof(FootState, has_goal) + sizeof foot->has_goal);
        if (foot->has_goal)
            archive_goal(archive, &foot->goal, &foot->path);
        archive_support(archive, &foot->support);
    }
}

static Hash identity_of(const Feet *feet)
{
    return hash_bytes(&feet->count, sizeof feet->count);
}

bool feet_save(Feet *feet, Buffer *out, Error *error)
{
    Archive archive = archive_saving(out);
    archive_feet(&archive, feet);
    return archive_finish(&archive, error) && saved_state_seal(out, identity_of(feet), error);
}

bool feet_restore(Feet *feet, Bytes saved, Error *error)
{
    if (!saved_state_unseal(&saved, identity_of(feet)))
        return error_set(error, "the state must be one that get_frame_state gave for the same feet");
    Archive archive = archive_restoring(saved);
    archive_feet(&archive, feet);
    return archive_finish(&archive, error);
}
