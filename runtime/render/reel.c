/* A part that only follows bones is recorded as its rest shape and each frame's bone matrices, which is what keeps a
 * character small. Anything else is recorded as its points. Like a Buffer, a reel remembers its first failure. */
#include "render/reel.h"

#include "core/text.h"

#include <string.h>

enum { STEPS_IN_VIEW = 8192, MOST_STEPS = 1 << 23, MATRIX_FLOATS = 12, SEGMENT_TRACK = 0 };

static void put_number(Reel *reel, const char *before, double number)
{
    char text[NUMBER_TEXT_SIZE];
    const float single = (float)number;
    buffer_print(&reel->frames, "%s%s", before, isfinite(single) ? text_from_float(text, single) : "null");
}

static void put_vec3(Reel *reel, const char *key, Vec3 vector)
{
    buffer_print(&reel->frames, ",\"%s\":", key);
    put_number(reel, "[", vector.x);
    put_number(reel, ",", vector.y);
    put_number(reel, ",", vector.z);
    buffer_print(&reel->frames, "]");
}

static void put_blob_number(Reel *reel, const char *key, int number)
{
    reel->failed |= number < 0;
    buffer_print(&reel->frames, ",\"%s\":%d", key, number);
}

/* Nothing, for NULL. */
static void put_blob(Reel *reel, const char *key, const void *items, int count, size_t size)
{
    if (items && !reel->failed)
        put_blob_number(reel, key, blobs_add(&reel->blobs, items, (size_t)count * size, reel->error));
}

static void *take(Reel *reel, Studio *studio, int count, size_t size)
{
    void *items = reel->failed ? NULL : arena_take(&studio->scene.poser.arena, (size_t)count, size, reel->error);
    reel->failed = !items;
    return items;
}

static Vec3 in_steps(const Space *space, Vec3 point)
{
    return vec3_scale(vec3_sub(point, space->origin), space->steps);
}

static void round_point(const Space *space, Float3 point, int32_t out[3])
{
    const Vec3 place = in_steps(space, vec3_from_float3(point));
    const double coordinates[] = {place.x, place.y, place.z};
    for (int i = 0; i < 3; i++)
        out[i] = isnan(coordinates[i]) ? 0 : (int32_t)round(scalar_clamp(coordinates[i], -MOST_STEPS, MOST_STEPS));
}

/* Opens a JSON object with the number of the frame's object that it shows, or -1. */
static void open_item(Reel *reel, const FrameObject *object, bool flat)
{
    int number = object ? names_find(&reel->object_numbers, object->name) : -1;
    if (object && number < 0 && !reel->failed) {
        number = reel->object_numbers.count;
        const char *name = arena_copy_text(&reel->names, object->name, reel->error);
        reel->failed = !name || !names_set(&reel->object_numbers, name, number, reel->error);
        buffer_print(&reel->objects, "%s", number > 0 ? "," : "");
        text_write_json(&reel->objects, object->name);
    }
    buffer_print(&reel->frames, "{\"object\":%d,\"flat\":%d", number, flat);
}

static void close_list(Reel *reel)
{
    if (text_ends_with(buffer_text(&reel->frames) + reel->frames.size - (reel->frames.size > 0), ","))
        buffer_truncate(&reel->frames, reel->frames.size - 1);
    buffer_print(&reel->frames, "]");
}

/* Four columns of three. Dropping each number's lowest byte costs nothing that shows, and deflates well. */
static void store_matrix(const Mat4 *matrix, float out[MATRIX_FLOATS])
{
    for (int i = 0; i < MATRIX_FLOATS; i++) {
        const float value = (float)matrix->m[i / 3 * 4 + i % 3];
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        bits = i < 9 ? (bits + 0x80) & ~0xFFU : bits;
        memcpy(&out[i], &bits, sizeof bits);
    }
}

static void put_pose(Reel *reel, Studio *studio, const Solid *solid)
{
    const int count = solid->object->rig->bone_count;
    float *matrices = take(reel, studio, count, MATRIX_FLOATS * sizeof(float));
    Skeleton *skeleton =
        matrices ? poser_skeleton(&studio->scene.poser, studio->frame, solid->object, reel->error) : NULL;
    reel->failed = !skeleton;
    const Space *space = &reel->spaces[solid->flat];
    const Mat4 to_steps = mat4_compose(
        (Trs){in_steps(space, (Vec3){0, 0, 0}), QUAT_IDENTITY, {space->steps, space->steps, space->steps}});
    for (int bone = 0; skeleton && bone < count; bone++) {
        const Mat4 world = skeleton_world(skeleton, bone), placed = mat4_mul(&to_steps, &world);
        store_matrix(&placed, matrices + (size_t)bone * MATRIX_FLOATS);
    }
    put_blob(reel, "pose", matrices, count, MATRIX_FLOATS * sizeof(float));
}

static void put_binding(Reel *reel, Studio *studio, const Part *part)
{
    put_blob(reel, "rest", part->mesh->positions, part->mesh->vertex_count, sizeof(Float3));
    const Skin *skin = part->skin;
    if (!skin) {
        buffer_print(&reel->frames, ",\"bone\":%d", part->bone);
        return;
    }
    float *binds = take(reel, studio, skin->joint_count, MATRIX_FLOATS * sizeof(float));
    for (int joint = 0; binds && joint < skin->joint_count; joint++)
        store_matrix(&skin->inverse_binds[joint], binds + (size_t)joint * MATRIX_FLOATS);
    put_blob(reel, "binds", binds, skin->joint_count, MATRIX_FLOATS * sizeof(float));
    put_blob(reel, "bones", skin->bones, skin->joint_count, sizeof *skin->bones);
    put_blob(reel, "joints", skin->joints, skin->vertex_count, (size_t)skin->influence_count * sizeof *skin->joints);
    put_blob(reel, "weights", skin->weights, skin->vertex_count, (size_t)skin->influence_count * sizeof *skin->weights);
}

static void put_points(Reel *reel, Studio *studio, const Solid *solid, int track)
{
    const Mesh *mesh = &solid->surface.mesh;
    int32_t *values = take(reel, studio, mesh->vertex_count, 3 * sizeof *values);
    if (!values)
        return;
    for (int i = 0; i < mesh->vertex_count; i++)
        round_point(&reel->spaces[solid->flat], mesh->positions[i], values + 3 * (size_t)i);
    put_blob_number(reel, "points", blobs_add_points(&reel->blobs, track, values, mesh->vertex_count, reel->error));
}

static void put_finish(Reel *reel, const Mesh *mesh, const Finish *finish)
{
    const Material *material = &finish->material;
    const Float4 color = material->base_color;
    buffer_print(&reel->frames, "{\"first\":%d,\"count\":%d,\"alphaMode\":%d", finish->first_triangle,
                 finish->triangle_count, (int)material->alpha_mode);
    put_vec3(reel, "color", (Vec3){color.x, color.y, color.z});
    put_vec3(reel, "emissive", vec3_from_float3(material->emissive));
    put_number(reel, ",\"alpha\":", color.w);
    put_number(reel, ",\"cutoff\":", material->alpha_cutoff);
    put_number(reel, ",\"roughness\":", material->roughness);
    put_blob(reel, "colors", finish->vertex_colors ? mesh->colors : NULL, mesh->vertex_count, sizeof(Float4));
    const TextureSlot *slot = &material->textures[TEXTURE_BASE_COLOR];
    if (slot->texture && mesh->uvs) {
        put_blob(reel, "uvs", mesh->uvs, mesh->vertex_count, sizeof(Float2));
        put_blob(reel, "image", slot->texture->bytes, 1, slot->texture->size);
        buffer_print(&reel->frames, ",\"wrap\":[%d,%d],\"nearest\":%d", (int)slot->wrap_u, (int)slot->wrap_v,
                     slot->nearest);
    }
    buffer_print(&reel->frames, "},");
}

static void put_solid(Reel *reel, Studio *studio, int index)
{
    const Solid *solid = &studio->scene.solids[index];
    const Surface *surface = &solid->surface;
    const Part *part = surface->part;
    open_item(reel, solid->object, solid->flat);
    buffer_print(&reel->frames, ",\"ghost\":%d,\"faceted\":%d,\"scenery\":%d", solid->ghost, surface->faceted,
                 solid_is_scenery(solid, studio->view.scenery_size));
    put_blob(reel, "triangles", surface->mesh.triangles, surface->mesh.triangle_count, 3 * sizeof(uint32_t));
    put_blob(reel, "smoothing", surface->smoothing, surface->mesh.vertex_count, sizeof(uint32_t));
    if (part && part->mesh->morph_count == 0 && (!part->skin || part->skin->method == SKIN_LINEAR)) {
        put_binding(reel, studio, part);
        put_pose(reel, studio, solid);
    } else {
        put_points(reel, studio, solid, SEGMENT_TRACK + 1 + index);
    }
    buffer_print(&reel->frames, ",\"finishes\":[");
    for (int i = 0; i < solid_finish_count(solid); i++) {
        const Finish finish = solid_finish(solid, i);
        put_finish(reel, &surface->mesh, &finish);
    }
    close_list(reel);
    buffer_print(&reel->frames, "},");
}

static void open_pen(Reel *reel, const Pen *pen)
{
    open_item(reel, pen->object, pen->flat);
    put_vec3(reel, "color", (Vec3){pen->color.red, pen->color.green, pen->color.blue});
    put_number(reel, ",\"opacity\":", pen->opacity);
    put_number(reel, ",\"size\":", (double)pen->size / REFERENCE_HEIGHT);
}

static void put_segments(Reel *reel, Studio *studio)
{
    const Scene *scene = &studio->scene;
    int32_t *ends = take(reel, studio, scene->segment_count, 6 * sizeof *ends);
    if (!ends)
        return;
    buffer_print(&reel->frames, ",\"pens\":[");
    for (int i = 0, first = 0; i < scene->segment_count; i++) {
        const Segment *segment = &scene->segments[i];
        const Pen *pen = &scene->pens[segment->pen];
        round_point(&reel->spaces[pen->flat], segment->from, ends + 6 * (size_t)i);
        round_point(&reel->spaces[pen->flat], segment->to, ends + 6 * (size_t)i + 3);
        if (i + 1 < scene->segment_count && segment[1].pen == segment->pen)
            continue;
        open_pen(reel, pen);
        buffer_print(&reel->frames, ",\"occluded\":%d,\"first\":%d,\"count\":%d},", pen->occluded, first,
                     i + 1 - first);
        first = i + 1;
    }
    close_list(reel);
    if (!reel->failed)
        put_blob_number(reel, "ends",
                        blobs_add_points(&reel->blobs, SEGMENT_TRACK, ends, 2 * scene->segment_count, reel->error));
}

static void put_labels(Reel *reel, const Scene *scene)
{
    buffer_print(&reel->frames, ",\"labels\":[");
    for (int i = 0; i < scene->label_count; i++) {
        const Pen *pen = &scene->pens[scene->labels[i].pen];
        open_pen(reel, pen);
        put_vec3(reel, "position", in_steps(&reel->spaces[pen->flat], vec3_from_float3(scene->labels[i].position)));
        buffer_print(&reel->frames, ",\"text\":");
        text_write_json(&reel->frames, scene->labels[i].text);
        buffer_print(&reel->frames, "},");
    }
    close_list(reel);
}

static Vec3 target_of(const Camera *camera)
{
    return vec3_add_scaled(camera->position, camera->forward, camera->distance);
}

/* Half the height of the picture at the target, in metres. */
static double half_height(const Camera *camera)
{
    return 0.5 * camera->size.height / camera->focal * (camera->orthographic ? 1 : camera->distance);
}

static void put_camera(Reel *reel, const char *key, const Camera *camera, const Space *space)
{
    buffer_print(&reel->frames, ",\"%s\":{\"orthographic\":%d", key, camera->orthographic);
    put_vec3(reel, "target", in_steps(space, target_of(camera)));
    put_vec3(reel, "forward", camera->forward);
    put_number(reel, ",\"distance\":", camera->distance * space->steps);
    put_number(reel, ",\"slope\":", half_height(camera) / camera->distance);
    buffer_print(&reel->frames, "}");
}

static void put_view(Reel *reel, const View *view)
{
    const Space *space = &reel->spaces[0];
    put_camera(reel, "camera", &view->camera, space);
    put_camera(reel, "flatCamera", &view->flat_camera, &reel->spaces[1]);
    put_vec3(reel, "light", view->light);
    put_vec3(reel, "center", in_steps(space, view->center));
    put_vec3(reel, "origin", in_steps(space, (Vec3){0, 0, 0}));
    put_number(reel, ",\"radius\":", view->radius * space->steps);
    put_number(reel, ",\"ground\":", (view->ground - space->origin.y) * space->steps);
    put_number(reel, ",\"cell\":", view->cell * space->steps);
}

bool reel_add(Reel *reel, Studio *studio, Error *error)
{
    const View *view = &studio->view;
    reel->error = error;
    for (int flat = 0; reel->frames.size == 0 && flat < 2; flat++) {
        const Camera *camera = flat ? &view->flat_camera : &view->camera;
        reel->spaces[flat] = (Space){target_of(camera), STEPS_IN_VIEW / half_height(camera)};
    }
    buffer_print(&reel->frames, "{\"number\":%d", studio->frame->number);
    put_number(reel, ",\"time\":", studio->frame->time);
    put_view(reel, view);
    buffer_print(&reel->frames, ",\"solids\":[");
    for (int i = 0; i < studio->scene.solid_count; i++)
        put_solid(reel, studio, i);
    close_list(reel);
    put_segments(reel, studio);
    put_labels(reel, &studio->scene);
    buffer_print(&reel->frames, "},");
    return !reel->failed && buffer_check(&reel->frames, error) && buffer_check(&reel->objects, error);
}

void reel_free(Reel *reel)
{
    buffer_free(&reel->frames);
    buffer_free(&reel->objects);
    blobs_free(&reel->blobs);
    names_free(&reel->object_numbers);
    arena_free(&reel->names);
}
