/* The options of the four kinds of body, and what they make. */
#pragma once

#include "engine/body_kind.h"

/* Every kind reads its own options into this. It is plain data. */
typedef struct BodyOptions {
    double mass, stiffness, compliance, damping, drag, friction, tear;
    double shear, bend, pressure;
    double radius; /* of a rope, or of a blob's ring */
    double margin, thickness;
    double length, cell;
    Vec3 from, to, origin, across, down, center, position;
    Color color;
    int links, columns, rows, points;
    bool self_collide;
} BodyOptions;

typedef struct BodyDefinition {
    ObjectDefinition object;
    BodyOptions options;
    Value mesh, pin, attach;
} BodyDefinition;

extern const OptionTable rope_options, cloth_options, blob_options, jelly_options;

/* Builds a body of that kind, and the mesh that bakes hold of it; the caller frees both, even after a failure. Options
 * that were left to depend on others are filled in. */
bool body_definition_build(BodyDefinition *definition, FrameKind kind, Stage *stage, const OptionContext *context,
                           Body **body, Mesh **mesh, Error *error);

BodyMaterial body_options_material(const BodyOptions *options, FrameKind kind);

/* Pins and attaches the points that `pin` and `attach` name. */
bool body_definition_hold(const BodyDefinition *definition, Object *object, const OptionContext *context, Error *error);
