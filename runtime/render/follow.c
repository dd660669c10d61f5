/* An object is where its surfaces are, not its joints: a model's root, cameras and lights stay behind as it walks. */
#include "render/follow.h"

#include <stdlib.h>

enum { MOST_SMOOTHED_FRAMES = 100 };
static const double smoothing_seconds = 0.4; /* each way */

/* The mean of an object's joints or points, or where a collider is; NaN where the frame lacks it. */
static Vec3 channel_mean(const Frame *frame, const char *name)
{
    const FrameObject *object = frame_find_object(frame, name);
    const Channel *channel = object ? frame_find_channel(frame, name, object->rig ? "joints" : "points") : NULL;
    if (object && (!channel || channel->item_count == 0))
        channel = frame_find_channel(frame, name, "transform");
    if (!channel)
        return (Vec3){NAN, NAN, NAN};
    Vec3 sum = {0, 0, 0};
    for (int i = 0; i < channel->item_count; i++)
        sum = vec3_add(
            sum, (Vec3){channel_value(channel, i, 0), channel_value(channel, i, 1), channel_value(channel, i, 2)});
    return vec3_scale(sum, 1.0 / channel->item_count);
}

Vec3 follow_anchor(const Frame *frame, const Scene *scene, const char *name)
{
    const FrameObject *object = frame_find_object(frame, name);
    Vec3 sum = {0, 0, 0};
    double count = 0;
    for (int i = 0; object && i < scene->solid_count; i++) {
        if (scene->solids[i].object != object)
            continue;
        const Mesh *mesh = &scene->solids[i].surface.mesh;
        for (int vertex = 0; vertex < mesh->vertex_count; vertex++)
            sum = vec3_add(sum, vec3_from_float3(mesh->positions[vertex]));
        count += mesh->vertex_count;
    }
    return count > 0 ? vec3_scale(sum, 1 / count) : channel_mean(frame, name);
}

/* The anchor at an index, and past the ends its reflection through them, which carries steady motion on. */
static Vec3 extended_anchor(const Vec3 *anchors, int count, int index)
{
    const int end = index < 0 ? 0 : count - 1;
    return index >= 0 && index < count ? anchors[index] : vec3_lerp(anchors[2 * end - index], anchors[end], 2);
}

bool follow_path(Vec3 *anchors, int count, double fps, Vec3 *path)
{
    for (int i = 1; i < count; i++)
        anchors[i] = vec3_is_finite(anchors[i]) ? anchors[i] : anchors[i - 1];
    for (int i = count - 2; i >= 0; i--)
        anchors[i] = vec3_is_finite(anchors[i]) ? anchors[i] : anchors[i + 1];
    const int reach = (int)fmin(smoothing_seconds * fps, int_min(count - 1, MOST_SMOOTHED_FRAMES));
    for (int i = 0; i < count; i++) {
        for (int step = -reach; step <= reach; step++) {
            const double weight = (reach + 1.0 - abs(step)) / ((reach + 1) * (reach + 1));
            path[i] = vec3_add_scaled(path[i], vec3_sub(extended_anchor(anchors, count, i + step), anchors[0]), weight);
        }
    }
    return vec3_is_finite(anchors[0]);
}
