/* Plays a frame's drawing back, and gives each object the look of its FrameKind. */
#include "render/scene.h"

#include "bake/strokes.h"
#include "core/memory.h"

static const Color ink = {0.96F, 0.96F, 0.94F};
static const Color bone_ink = {1.0F, 0.80F, 0.25F};
static const float dot_widths = 4; /* a lone point's diameter, in widths of a stroke */
static const DrawCommand plain_command = {
    .style = {.flags = DRAW_SHADED | DRAW_OCCLUDED, .brightness = 1, .size = 1.5F},
    .budget = DRAW_NO_BUDGET,
};

void scene_clear(Scene *scene)
{
    poser_reset(&scene->poser);
    scene->solid_count = scene->pen_count = scene->segment_count = scene->label_count = 0;
    scene->camera = DRAW_CAMERA_AUTOMATIC;
    scene->floor = NAN;
}

void scene_free(Scene *scene)
{
    poser_free(&scene->poser);
    free(scene->solids);
    free(scene->pens);
    free(scene->segments);
    free(scene->labels);
}

bool scene_add_pen(Scene *scene, const Pen *pen, Error *error)
{
    if (!RESERVE(scene->pens, scene->pen_capacity, scene->pen_count + 1, error))
        return false;
    scene->pens[scene->pen_count++] = *pen;
    return true;
}

bool scene_add_segment(Scene *scene, Float3 from, Float3 to, bool joined, Error *error)
{
    if (!RESERVE(scene->segments, scene->segment_capacity, scene->segment_count + 1, error))
        return false;
    scene->segments[scene->segment_count++] = (Segment){from, to, scene->pen_count - 1, joined};
    return true;
}

/* A mesh that belongs to no object looks like a mesh object. */
static const FrameKind *kind_of(const FrameObject *object)
{
    return object ? &object->kind : &frame_kind_mesh;
}

static Color chosen_color(const DrawStyle *style, const FrameObject *object, Color otherwise)
{
    return style->flags & DRAW_COLORED ? style->color : object && object->has_color ? object->color : otherwise;
}

static bool add_pen(Scene *scene, const DrawStyle *style, const FrameObject *object, Error *error)
{
    const Color usual = !object ? ink : object->rig ? bone_ink : object->kind.color;
    const Pen pen = {
        .color = chosen_color(style, object && !object->rig ? object : NULL, usual),
        .opacity = style->brightness,
        .size = style->size,
        .occluded = (style->flags & DRAW_OCCLUDED) != 0,
        .flat = (style->flags & DRAW_FLAT) != 0,
        .object = object,
    };
    return scene_add_pen(scene, &pen, error);
}

static bool add_strokes(Scene *scene, const Strokes *strokes, const DrawStyle *style, const FrameObject *object,
                        Error *error)
{
    if (strokes->count > 0 && !add_pen(scene, style, object, error))
        return false;
    for (int i = 0; i < strokes->count; i++) {
        const Stroke stroke = strokes->items[i];
        for (uint32_t from = stroke.from, to; from < stroke.to; from = to) {
            to = strokes->runs ? from + 1 : stroke.to;
            if (!scene_add_segment(scene, strokes->points[from], strokes->points[to], from > stroke.from, error))
                return false;
        }
    }
    return true;
}

/* For what has points and nothing that joins them, and would otherwise not show. */
static bool add_dots(Scene *scene, const Float3 *points, int count, DrawStyle style, const FrameObject *object,
                     Error *error)
{
    style.size *= dot_widths;
    bool done = count == 0 || add_pen(scene, &style, object, error);
    for (int i = 0; done && i < count; i++)
        done = scene_add_segment(scene, points[i], points[i], false, error);
    return done;
}

static bool add_solid(Scene *scene, const Surface *surface, const DrawStyle *style, const FrameObject *object,
                      Error *error)
{
    if (surface->mesh.triangle_count == 0)
        return true;
    if (!RESERVE(scene->solids, scene->solid_capacity, scene->solid_count + 1, error))
        return false;
    scene->solids[scene->solid_count++] = (Solid){
        .surface = *surface,
        .object = object,
        .color = chosen_color(style, object, kind_of(object)->color),
        .colored = (style->flags & DRAW_COLORED) || (object && object->has_color),
        .brightness = style->brightness,
        .depth_only = !(style->flags & DRAW_SHADED),
        .flat = (style->flags & DRAW_FLAT) != 0,
    };
    return true;
}

static bool is_only_points(const Mesh *mesh)
{
    return mesh->triangle_count == 0 && mesh->edge_count == 0;
}

/* A mesh's triangles, and with them its loose edges; or all its edges. */
static bool add_mesh(Scene *scene, const Surface *surface, const DrawStyle *style, const FrameObject *object,
                     Error *error)
{
    if (is_only_points(&surface->mesh))
        return add_dots(scene, surface->mesh.positions, surface->mesh.vertex_count, *style, object, error);
    const bool wire = style->flags & DRAW_STROKED;
    Strokes strokes;
    if (!strokes_of_mesh(surface->source, surface->mesh.positions, wire, &scene->poser.arena, &strokes, error) ||
        !add_strokes(scene, &strokes, style, object, error))
        return false;
    return !(style->flags & (DRAW_SHADED | DRAW_OCCLUDED)) || add_solid(scene, surface, style, object, error);
}

static bool has_only_roots(const Rig *rig)
{
    for (int bone = 0; bone < rig->bone_count; bone++)
        if (rig->bones[bone].parent != NO_BONE)
            return false;
    return rig->bone_count > 0;
}

static bool add_skeleton(Scene *scene, const Frame *frame, const FrameObject *object, DrawStyle style, Error *error)
{
    const bool bare = object->rig->part_count == 0;
    if (bare && style.flags & (DRAW_SHADED | DRAW_STROKED) && has_only_roots(object->rig))
        return add_dots(scene, frame_find_channel(frame, object->name, "joints")->values, object->rig->bone_count,
                        style, object, error);
    if (style.flags & DRAW_SHADED && bare && scene->line_art)
        style.flags = (style.flags & ~(uint32_t)DRAW_SHADED) | DRAW_STROKED;
    if (style.flags & DRAW_SHADED) {
        Surface bones;
        Surfaces surfaces = {&bones, 1};
        if (bare ? !poser_bone_surface(&scene->poser, frame, object, &bones, error)
                 : !poser_surfaces(&scene->poser, frame, object, &surfaces, error))
            return false;
        for (int i = 0; i < surfaces.count; i++)
            if (!add_solid(scene, &surfaces.items[i], &style, object, error))
                return false;
    }
    Strokes strokes;
    return !(style.flags & DRAW_STROKED) || (strokes_of_object(frame, object, &scene->poser.arena, &strokes, error) &&
                                             add_strokes(scene, &strokes, &style, object, error));
}

/* A polygon is flat, but is lit as a dome. Normals that are linear in X and Y do not show how it was cut up. */
static void set_dome_normals(Mesh *fill)
{
    Vec3 center = {0, 0, 0};
    double radius = 0;
    for (int i = 0; i < fill->vertex_count; i++)
        center = vec3_add_scaled(center, vec3_from_float3(fill->positions[i]), 1.0 / fill->vertex_count);
    for (int i = 0; i < fill->vertex_count; i++)
        radius += vec3_distance(center, vec3_from_float3(fill->positions[i])) / fill->vertex_count;
    for (int i = 0; i < fill->vertex_count; i++)
        fill->normals[i] =
            float3_from_vec3((Vec3){fill->positions[i].x - center.x, fill->positions[i].y - center.y, 0.7 * radius});
}

static bool add_body(Scene *scene, const Frame *frame, const FrameObject *object, const DrawCommand *command,
                     Error *error)
{
    DrawStyle style = command->style;
    const bool tube = object->kind.form == FORM_TUBE;
    if (tube && command->budget == 0)
        return true;
    if (scene->line_art)
        style.flags = (style.flags & ~(uint32_t)(tube ? DRAW_SHADED : 0)) | DRAW_STROKED;
    if (style.flags & DRAW_STROKED) {
        Strokes strokes;
        if (!strokes_of_object(frame, object, &scene->poser.arena, &strokes, error))
            return false;
        strokes_shed(&strokes, command->budget);
        if (!add_strokes(scene, &strokes, &style, object, error))
            return false;
    }
    if (!(style.flags & DRAW_SHADED) && (tube || !(style.flags & DRAW_OCCLUDED)))
        return true;
    Surfaces surfaces;
    if (!poser_surfaces(&scene->poser, frame, object, &surfaces, error))
        return false;
    if (object->kind.form == FORM_POLYGON && surfaces.items->mesh.normals)
        set_dome_normals(&surfaces.items->mesh);
    return add_solid(scene, surfaces.items, &style, object, error);
}

static bool add_object(Scene *scene, const Frame *frame, const FrameObject *object, const DrawCommand *command,
                       Error *error)
{
    if (object->kind.geometry == GEOMETRY_RIGGED)
        return add_skeleton(scene, frame, object, command->style, error);
    if (object->kind.form != FORM_MESH)
        return add_body(scene, frame, object, command, error);
    Surfaces surfaces;
    return poser_surfaces(&scene->poser, frame, object, &surfaces, error) &&
           add_mesh(scene, surfaces.items, &command->style, object, error);
}

bool scene_add_object(Scene *scene, const Frame *frame, const FrameObject *object, Error *error)
{
    return add_object(scene, frame, object, &plain_command, error);
}

static bool add_points(Scene *scene, const DrawCommand *command, Error *error)
{
    if (!add_pen(scene, &command->style, NULL, error))
        return false;
    const Float3 first = drawing_point(command, 0);
    if (command->type == DRAW_TEXT) {
        if (!RESERVE(scene->labels, scene->label_capacity, scene->label_count + 1, error))
            return false;
        scene->labels[scene->label_count++] = (Label){first, command->text, scene->pen_count - 1};
        return true;
    }
    for (int i = 1; i < command->point_count; i++)
        if (!scene_add_segment(scene, drawing_point(command, i - 1), drawing_point(command, i), i > 1, error))
            return false;
    return command->point_count > 1 || scene_add_segment(scene, first, first, false, error);
}

static bool add_command(Scene *scene, const Frame *frame, const DrawCommand *command, Error *error)
{
    Surface surface;
    switch (command->type) {
    case DRAW_CAMERA:
        scene->camera = command->camera;
        return true;
    case DRAW_OBJECT:
        return add_object(scene, frame, frame_find_object(frame, command->text), command, error);
    case DRAW_MESH:
        return poser_mesh_surface(&scene->poser, frame->drawn_meshes[command->mesh], &surface, error) &&
               add_mesh(scene, &surface, &command->style, NULL, error);
    default:
        return add_points(scene, command, error);
    }
}

/* In a picture that is all 2D, lines, points and text belong with the bodies that they annotate. */
static void flatten_pens(Scene *scene, int first)
{
    for (int i = first; i < scene->pen_count; i++)
        scene->pens[i].flat = true;
}

bool scene_add_frame(Scene *scene, const Frame *frame, Error *error)
{
    if (frame->has_floor)
        scene->floor = frame->floor;
    const int first_pen = scene->pen_count;
    bool chose_objects = false, chose_3d = false, uses_camera = false;
    for (Reader reader = {.rest = buffer_bytes(&frame->drawing)}; reader.rest.size > 0;) {
        DrawCommand command;
        if (!drawing_next(frame, &reader, &command, error) || !add_command(scene, frame, &command, error))
            return false;
        chose_objects |= command.type == DRAW_OBJECT;
        chose_3d |= command.type == DRAW_OBJECT && !(command.style.flags & DRAW_FLAT);
        uses_camera |= command.type == DRAW_CAMERA || command.type == DRAW_MESH;
    }
    if (chose_objects && !chose_3d && !uses_camera)
        flatten_pens(scene, first_pen);
    /* Scenery and rigid objects have no draw call. Like the floor, they show wherever there is a 3D picture. */
    for (int i = 0; i < frame->object_count; i++) {
        const FrameObject *object = &frame->objects[i];
        if (object->mesh && object->kind.form == FORM_MESH && is_only_points(object->mesh))
            continue; /* data, such as the slots of particles, until it is drawn */
        const bool shown =
            !chose_objects || (chose_3d && (object->kind.scenery || object->kind.geometry == GEOMETRY_RIGID));
        if (shown && !scene_add_object(scene, frame, object, error))
            return false;
    }
    return true;
}

int solid_submesh_count(const Solid *solid)
{
    return solid->colored ? 1 : int_max(solid->surface.mesh.surface_count, 1);
}

Submesh solid_submesh(const Solid *solid, int index)
{
    const Mesh *mesh = &solid->surface.mesh;
    const bool is_striped = mesh->colors && mesh->surface_count == 0 && kind_of(solid->object)->form == FORM_TUBE;
    Submesh submesh = {0, mesh->triangle_count, material_default(), is_striped || (mesh->colors && !solid->colored)};
    Material *material = &submesh.material;
    if (!solid->colored && mesh->surface_count > 0) {
        submesh.first_triangle = mesh->surfaces[index].first_triangle;
        submesh.triangle_count = mesh->surfaces[index].triangle_count;
        *material = mesh->surfaces[index].material;
        /* Without its map, the factor alone would light the whole surface. */
        if (material->textures[TEXTURE_EMISSIVE].texture)
            material->emissive = (Float3){0};
    } else if (!submesh.vertex_colors || is_striped) {
        const Color color = solid->color;
        material->base_color =
            (Float4){color_to_linear(color.red), color_to_linear(color.green), color_to_linear(color.blue), 1};
        material->roughness = kind_of(solid->object)->roughness;
    }
    material->base_color = frame_object_tinted(solid->untinted ? NULL : solid->object, material->base_color);
    const float dimming = color_to_linear(solid->brightness);
    material->base_color.x *= dimming;
    material->base_color.y *= dimming;
    material->base_color.z *= dimming;
    return submesh;
}
