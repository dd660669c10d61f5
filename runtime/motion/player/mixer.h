/* The layers of a player. The last one is the current state, and each fades in over all those before it, so a fade can
 * be interrupted at any moment. The state machine above it is lua/anim/player.lua. Arenas are for temporary use. */
#pragma once

#include "motion/player/blend_space.h"
#include "motion/player/lead.h"

typedef struct MixerLayer {
    int state;
    Cursor cursor;
    double age, fade; /* seconds */
    Vec3 *turns;      /* once it is fading out: for each bone, a row with each clip's; see winding.h */
    int turn_count;
} MixerLayer;

/* A zeroed one has no states. All but the first four functions need a layer, which the first switch gives it. */
typedef struct Mixer {
    BlendSpace *states;
    int state_count, state_capacity;
    double *parameters; /* every one that a state's axis names has been set */
    int parameter_capacity;
    double speed;
    bool root_motion;

    MixerLayer *layers;
    int layer_count, layer_capacity;
    Lead lead;
} Mixer;

/* A change of state. */
typedef struct MixerSwitch {
    int state;
    double fade;   /* seconds; 0 cuts */
    double phase;  /* where the new state starts; NaN is its start, or backwards its end */
    bool sync;     /* it starts at the old one's phase instead */
    bool inertial; /* in place of a cross-fade */
} MixerSwitch;

/* A clip as it plays now. `rate` is its seconds for each of the player's. */
typedef struct PlayingClip {
    Clip *clip;
    double time, rate, weight;
} PlayingClip;

void mixer_free(Mixer *mixer);
/* A last state, for the caller to fill. It is valid until the next is added. */
BlendSpace *mixer_add_state(Mixer *mixer, int clip_count, int axis_count, Error *error);
bool mixer_set_parameter(Mixer *mixer, int index, double value, Error *error);
/* An inertial switch poses the skeleton on the way. No other needs one. */
bool mixer_switch(Mixer *mixer, const MixerSwitch *change, Skeleton *skeleton, Arena *arena, Error *error);

/* Gives the layers the weights of the present parameters. */
void mixer_weigh(Mixer *mixer);

/* Of the current state: its index; as blend_space_phase; the seconds until it ends; and whether it holds at its end. */
int mixer_state(const Mixer *mixer);
double mixer_phase(const Mixer *mixer);
double mixer_time_left(const Mixer *mixer);
bool mixer_is_finished(const Mixer *mixer);

/* The root motion of the next `seconds`, as clip_root_motion gives it; none where that is off. Fades go forward even
 * where time goes back. */
bool mixer_travel(const Mixer *mixer, double seconds, Trs *motion, Error *error);
/* Plays for the listener's seconds. With `to_end`, those take the current state to the end of its pass. */
bool mixer_advance(Mixer *mixer, const EventListener *listener, bool to_end, Error *error);
bool mixer_pose(Mixer *mixer, Skeleton *skeleton, Arena *arena, Error *error);

/* The clips that have weight, from the current state back; in the arena. NULL means failure. */
PlayingClip *mixer_playing(const Mixer *mixer, int *count, Arena *arena, Error *error);

/* Takes copies of one or more layers that fit its states, and of a lead. A failure changes nothing. */
bool mixer_restore(Mixer *mixer, const MixerLayer *layers, int count, const Lead *lead, Error *error);
