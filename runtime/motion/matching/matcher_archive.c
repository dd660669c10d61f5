#include "motion/matching/matcher.h"

#include "motion/matching/matcher_state.h"
#include "motion/saved_state.h"

static void archive_matcher(Archive *archive, Matcher *matcher)
{
    ARCHIVE(archive, matcher->now);
    archive_trajectory(archive, &matcher->trajectory);
    archive_bytes(archive, matcher->offsets, (size_t)matcher->database->moving_count * sizeof(BoneOffset));
    archive_pose(archive, &matcher->shown);
}

bool matcher_save(Matcher *matcher, Buffer *out, Error *error)
{
    Archive archive = archive_saving(out);
    archive_matcher(&archive, matcher);
    return archive_finish(&archive, error) && saved_state_seal(out, matcher->database->identity, error);
}

bool matcher_restore(Matcher *matcher, Bytes saved, Error *error)
{
    if (!saved_state_unseal(&saved, matcher->database->identity))
        return error_set(error, "the state must be one that get_frame_state gave, of a matcher with the same clips");
    Matcher *restored = matcher_new(matcher->database, error);
    if (!restored)
        return false;
    Archive archive = archive_restoring(saved);
    archive_matcher(&archive, restored);
    const bool ok = archive_finish(&archive, error);
    if (ok) {
        const Matcher old = *matcher;
        *matcher = *restored;
        *restored = old;
        matcher->pose.arena = &matcher->arena;
    }
    matcher_free(restored);
    return ok;
}
