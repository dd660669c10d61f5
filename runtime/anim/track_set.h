/* The tracks of a clip, and what is worked out from them. Copies of a clip share one set, and so one key index. */
#pragma once

#include "anim/track.h"
#include "core/names.h"

typedef struct TrackSet {
    int references;
    Track **tracks;
    int count, capacity;
    NameTable bone_names;
    double end;        /* the latest track_end */
    uint64_t revision; /* changes with any edit, also one made through a track */

    /* The sampler's key index. An edit, or the end of the set, releases it and leaves NULL. */
    void *cache;
    void (*release_cache)(void *cache);
} TrackSet;

TrackSet *track_set_new(Error *error);
void track_set_release(TrackSet *set);

/* With copies of the tracks. */
TrackSet *track_set_copy(const TrackSet *set, Error *error);

/* Whether no track can be edited except by way of the set. */
bool track_set_is_private(const TrackSet *set);

/* The track of a bone, by `bone_index` where `bone_name` is NULL; or NULL. */
Track *track_set_find(const TrackSet *set, const char *bone_name, int bone_index);

/* Takes a reference of its own. Refuses a second track for one bone. */
bool track_set_add(TrackSet *set, Track *track, Error *error);

/* For a track to call once it has changed. `former_end` is its track_end before. */
void track_set_note_edit(TrackSet *set, const Track *track, double former_end);

void archive_track_set(Archive *archive, TrackSet **set);
