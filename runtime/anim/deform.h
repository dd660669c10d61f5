/* Moves a mesh's vertices by a palette of joints, eight vertices at a time. */
#pragma once

#include "anim/rig.h"
#include "core/cpu.h"
#include "core/lanes.h"

/* The upper three rows of a matrix: the first two, and the third twice. */
typedef struct PaletteMatrix {
    Lanes xy, zz;
} PaletteMatrix;

typedef struct Deformation {
    const PaletteMatrix *matrices; /* for each joint; one alone where there is no skin */
    const Lanes *dual_quaternions; /* for each joint, the real part then the dual, applied after `matrices`; or NULL */
    const Skin *skin;              /* or NULL */
    Float3 origin;                 /* added last */
} Deformation;

/* A run of vertices. Each pointer is to the first of the run, and outputs do not overlap inputs. */
typedef struct VertexRun {
    int first, count;
    const Float3 *positions, *normals;
    Float3 *out_positions, *out_normals; /* normals are left out where the second is NULL */
} VertexRun;

/* Normals stay at right angles to the surface under any scale, and come out of unit length, or zero where the surface
 * is squeezed to nothing. */
KERNEL_DECLARE(void, deform_vertices, (const Deformation *deformation, const VertexRun *run));
