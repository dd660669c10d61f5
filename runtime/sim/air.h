/* Drag, which goes with the square of the speed through the air. A surface feels it along its normal, which also gives
 * lift, and a line at right angles to itself. Each substep takes away a share of that speed, so no wind is too strong.
 */
#pragma once

#include "core/cpu.h"
#include "sim/soft_body.h"

/* How much of the share applies along the axis, and how much in every direction. */
typedef struct AirResponse {
    float along, around;
} AirResponse;

bool air_prepare(SoftBody *body, Error *error);
AirResponse air_response(const SoftBody *body);

/* Fills the plan's blocks from the body as it is. They hold for a slice. */
void air_measure(SoftBody *body, Vec3 wind, SimdPath simd);
