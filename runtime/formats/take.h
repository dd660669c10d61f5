/* What a writer is given: evenly spaced frames, from a bake or from a skeleton that plays a clip. They are counted
 * from 0 as keys, and key k is at k / fps seconds. */
#pragma once

#include "bake/catalog.h"
#include "formats/export.h"

/* Set the first group, zero the rest, and open it. */
typedef struct Take {
    const char *path; /* of what is being written, for messages */
    const ExportSettings *settings;
    const Host *host;
    const SkeletonExport *subject; /* or NULL, for a bake */

    const char *name; /* of the animation */
    double fps;
    int first_frame, frame_count;
    int key_count;   /* one more than the frames, where a loop is closed */
    Catalog catalog; /* of those frames, chosen or not */
    Frame frame;     /* the last one read */

    BakeReader *reader;
    Skeleton *player;
    Clip *clip;
} Take;

/* Fails where no object is chosen by a pattern that was given. */
bool take_open_bake(Take *take, BakeReader *reader, Error *error);
/* One of the subject's clips, or its pose where it has none. It may be opened again at another. */
bool take_open_clip(Take *take, int clip, Error *error);
void take_close(Take *take);

/* Fills `frame`. Fails once the user has asked to stop. */
bool take_read(Take *take, int key, Error *error);

/* Whether the settings choose an object. Colliders are for the writer to leave out. */
bool take_chooses(const Take *take, const char *name);

/* The one chosen object of those kinds, which are bits by FrameKind, for a format that holds no more. */
const char *take_only_object(const Take *take, unsigned kinds, const char *what, Error *error);

/* The same object in the frame that was read, which must have it, with the asset of `first` unless that is NULL. */
const FrameObject *take_find_object(const Take *take, const char *name, const FrameObject *first, Error *error);

/* Fails where an object's channels in the frame that was read hold NaN or infinity. */
bool take_check_finite(const Take *take, const FrameObject *object, Error *error);
