/* What the suites about bakes share: assets and frames whose every value is a function of the frame's number. */
#pragma once

#include "bake/writer.h"

enum { SAMPLE_SIDE = 6, SAMPLE_FPS = 24, SAMPLE_PATH_SIZE = 256 };

/* A square of SAMPLE_SIDE squared vertices with every optional part, and three bones that carry it twice. */
Mesh *sample_mesh(float height);
Rig *sample_rig(void);

/* A skeleton "arm", a cloth "sheet" from frame 3 that tears on frame 20, and a recorded channel "speed". */
void sample_frame(Frame *frame, int number);
void assert_same_frame(const Frame *a, const Frame *b);

/* A path in a temporary folder of this test's own, which is removed when the test ends. */
const char *sample_path(char out[SAMPLE_PATH_SIZE], const char *name);

BakeWriter *sample_writer(const char *path, int frame_start);
void add_sample_frames(BakeWriter *writer, int first, int last);
Hash finish_sample(BakeWriter *writer);

/* Sample frames, each first passed through `edit` where that is not NULL. Returns the digest. */
Hash write_sample(const char *path, int first, int last, void (*edit)(Frame *frame));
