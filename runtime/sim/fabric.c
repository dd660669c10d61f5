#include "sim/fabric.h"

#include "sim/compliance.h"

const char *const fabric_names[] = {"silk", "cotton", "jersey", "wool", "denim", "leather", NULL};

const Fabric named_fabrics[] = {
    {0.06, 770, 2.8e-7},  {0.15, 2800, 2.3e-6}, {0.18, 25, 2.2e-7},
    {0.62, 2900, 6.5e-5}, {0.26, 3200, 5.9e-5}, {0.56, 8000, 4.3e-4},
};

/* Of an inner particle of a grid, or the mean one of a mesh. */
static double particle_area(const SoftBodyShape *shape)
{
    return shape->columns > 0 ? shape->spacing * shape->spacing : shape->particle_area;
}

static double area_of(const SoftBodyShape *shape)
{
    return particle_area(shape) *
           (shape->columns > 0 ? (shape->columns - 1) * (shape->rows - 1) : shape->particle_count);
}

void fabric_apply(Fabric fabric, const SoftBody *body, SoftBodyMaterial *material)
{
    const double softness = WAVE_SPEED * WAVE_SPEED * fabric.density / fabric.stretch;
    material->mass = fabric.density * area_of(&body->shape);
    material->stiffness = 1 / (1 + softness);
    material->compliance = NAN;
    material->shear = 1 / (1 + SHEAR_SOFTNESS * softness);
    material->bend = fabric.bend > 0 ? 1 / (1 + sqrt(CLOTH_RIGIDITY * fabric.density / fabric.bend)) : 0;
    material->is_fabric = 1;
}

double soft_body_substeps_needed(const SoftBody *body)
{
    if (body->material.bend == 0 || body->shape.triangle_count == 0)
        return 0;
    const double root = stiffness_softness(body->material.bend) * particle_area(&body->shape);
    return sqrt(LEAST_BEND_COMPLIANCE * CLOTH_RIGIDITY) / root / SLICES_PER_SECOND;
}

int fabric_refinement(const SoftBody *body, const WorldSettings *world)
{
    const double needed = body->material.is_fabric != 0 ? soft_body_substeps_needed(body) : 0;
    return (int)scalar_clamp(ceil(needed / world->iterations), 1, MOST_FABRIC_REFINEMENT);
}
