/* Frames made by hand, for the tests of drawings and pictures. Each function fails the test where it cannot. */
#pragma once

#include "bake/drawing.h"

/* Corners anticlockwise from the top left, with UVs that put an image on it upright. */
Mesh *sample_quad(Float3 a, Float3 b, Float3 c, Float3 d);

/* The mesh where it stands, as an object of that kind, in its materials. Takes the caller's reference. */
FrameObject *sample_object(Frame *frame, const char *name, FrameKind kind, Mesh *mesh);

/* Gives the mesh one material, for the caller to change: glowing with this linear colour, whatever the light. */
Material *sample_glow(Mesh *mesh, Float3 color);

/* `ends` are pairs of vertices, from 1. */
void sample_tears(Frame *frame, const char *name, const int32_t *ends, int count);

/* In white. */
void sample_line(Frame *frame, Float3 from, Float3 to, uint32_t flags, float width);
