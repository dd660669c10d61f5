/* What `view` drew on a frame, as a list of commands in Frame.drawing. docs/bake-format.md has the layout.
 * A command that shows an object only names it: the geometry is in the frame's channels already. */
#pragma once

#include "bake/frame.h"

/* These numbers are stored in bakes, as are the flags. */
typedef enum DrawType { DRAW_POLYLINE = 1, DRAW_POINT, DRAW_TEXT, DRAW_CAMERA, DRAW_OBJECT, DRAW_MESH } DrawType;

enum {
    DRAW_COLORED = 1 << 0,  /* `color` holds */
    DRAW_OCCLUDED = 1 << 1, /* surfaces hide its strokes */
    DRAW_SHADED = 1 << 2,   /* an object's surfaces */
    DRAW_STROKED = 1 << 3,  /* an object's springs, edges or bones */
    DRAW_FLAT = 1 << 4,     /* X and Y go on the picture with no camera */
    DRAW_ALL_FLAGS = (1 << 5) - 1,
};

enum { DRAW_NO_BUDGET = INT32_MAX, DRAW_LARGEST_SIZE = 1000 };

typedef struct DrawStyle {
    uint32_t flags;
    Color color;
    float brightness; /* 0 to 1 */
    float size;       /* a stroke's width, a point's diameter or a text's height, in 360ths of the picture's height */
} DrawStyle;

/* NaN stands for what is left to the automatic camera. */
typedef struct DrawCamera {
    Vec3 position, target;
    double fov; /* vertical, in radians */
    bool orthographic;
} DrawCamera;

#define DRAW_CAMERA_AUTOMATIC ((DrawCamera){{NAN, NAN, NAN}, {NAN, NAN, NAN}, NAN, false})
#define DRAW_NARROWEST_FOV 0.001
#define DRAW_WIDEST_FOV 3.0

typedef struct DrawCommand {
    DrawType type;
    DrawStyle style;    /* of all but a camera */
    const void *points; /* Float3 at any alignment; see drawing_point. A point and a text have one */
    int point_count;
    const char *text; /* a text, or an object's name */
    int budget;       /* the most strokes of an object */
    int mesh;         /* an index in Frame.drawn_meshes */
    DrawCamera camera;
} DrawCommand;

bool drawing_add(Frame *frame, const DrawCommand *command, Error *error);

/* Takes the next command from a reader over frame->drawing, which it borrows from. Fails on one that is malformed or
 * out of range. */
bool drawing_next(const Frame *frame, Reader *reader, DrawCommand *command, Error *error);

Float3 drawing_point(const DrawCommand *command, int index);
