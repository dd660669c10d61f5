/* The vector sampler, blending and bone matrices, against the same things worked out one at a time in doubles. */
#include "suite.h"

#include "anim/pose_table.h"
#include "anim/skeleton.h"
#include "anim/skeleton_past.h"
#include "core/memory.h"
#include "core/random.h"

#include <stdio.h>

enum { BONES = 21, MANY_BONES = 300 };

static Error error;
static Random generator;
static const Host baseline_host;

static double between(double low, double high)
{
    return scalar_lerp(low, high, random_unit(&generator));
}

static int below(int count)
{
    return (int)between(0, count);
}

static Vec3 any_vector(double low, double high)
{
    const double x = between(low, high), y = between(low, high);
    return (Vec3){x, y, between(low, high)};
}

static Quat any_turn(double most)
{
    const Vec3 axis = any_vector(-1, 1);
    return quat_axis_angle(axis, between(-most, most));
}

static Trs any_trs(void)
{
    Trs trs = {.translation = any_vector(-1, 1)};
    trs.rotation = any_turn(2 * PI);
    trs.scale = any_vector(0.8, 1.2);
    return trs;
}

static Skeleton *any_skeleton(int bone_count)
{
    Rig *rig = rig_new(&error);
    Skeleton *skeleton = skeleton_new(rig, &baseline_host, &error);
    rig_release(rig);
    for (int bone = 0; bone < bone_count; bone++) {
        char name[16];
        snprintf(name, sizeof name, "b%d", bone);
        const int parent = below(2) ? bone - 1 : below(bone + 1) - 1;
        ASSERT_OK(skeleton_add_bone(skeleton, name, parent, any_trs(), NULL, &error));
    }
    return skeleton;
}

/* Keys of any interpolation, at shared or unrelated times, with or without tangents; or none. */
static void add_any_keys(Track *track, TrackChannel channel)
{
    track_set_interpolation(track, channel, (Interpolation)below(4));
    const bool shared_times = below(2), tangents = below(2), small_turns = below(2);
    for (int key = 0, count = below(7); key < count; key++) {
        const Trs trs = any_trs();
        const Quat q = quat_scale(small_turns ? any_turn(0.2) : trs.rotation, below(2) ? 1 : -1);
        const Vec3 v = channel == TRACK_SCALE ? trs.scale : trs.translation, d = any_vector(-1, 1);
        const double turn[] = {q.x, q.y, q.z, q.w}, vector[] = {v.x, v.y, v.z}, slopes[] = {d.x, d.y, d.z, d.x, -d.y};
        const Key made = {shared_times ? key * 0.25 : between(-0.2, 2), channel == TRACK_ROTATION ? 4 : 3,
                          channel == TRACK_ROTATION ? turn : vector, tangents ? slopes : NULL,
                          tangents ? slopes + 1 : NULL};
        ASSERT_OK(track_add_key(track, channel, &made, &error));
    }
}

static Clip *any_clip(const Skeleton *skeleton)
{
    const Rig *rig = skeleton_rig(skeleton);
    Clip *clip = clip_new("any", &error);
    clip->duration = 2;
    for (int bone = 0; bone < rig->bone_count; bone++)
        for (TrackChannel channel = TRACK_POSITION; channel <= TRACK_SCALE; channel++)
            add_any_keys(clip_track(clip, rig->bones[bone].name, &error), channel);
    return clip;
}

static double trs_difference(Trs a, Trs b)
{
    return fmax(fmax(vec3_distance(a.translation, b.translation), vec3_distance(a.scale, b.scale)),
                quat_angle_between(a.rotation, b.rotation));
}

static Trs sampled(const Skeleton *skeleton, const Clip *clip, int bone, double time)
{
    return track_sample(clip->tracks[bone], time, skeleton_rig(skeleton)->bones[bone].rest);
}

START_TEST(the_table_gives_what_the_tracks_do)
{
    generator = random_start(1, 0);
    for (int round = 0; round < 20; round++) {
        Skeleton *skeleton = any_skeleton(round == 0 ? MANY_BONES : round);
        Clip *clip = any_clip(skeleton);
        double worst = 0;
        for (int i = 0; i < 40; i++) {
            const double time = i <= 8 ? i * 0.25 : between(0, 2);
            ASSERT_OK(skeleton_apply(skeleton, clip, time, &error));
            for (int bone = 0; bone < clip->track_count; bone++)
                worst =
                    fmax(worst, trs_difference(skeleton_local(skeleton, bone), sampled(skeleton, clip, bone, time)));
        }
        ASSERT_NEAR(worst, 0, 5e-6);
        clip_release(clip);
        skeleton_free(skeleton);
    }
}
END_TEST

START_TEST(slerp_keeps_an_even_pace_at_every_angle)
{
    generator = random_start(2, 0);
    Skeleton *skeleton = any_skeleton(1);
    Clip *clip = clip_new("turn", &error);
    Track *track = clip_track(clip, "b0", &error);
    const Vec3 axis = {1, -2, 3};
    ASSERT_OK(track_add_key(track, TRACK_ROTATION, &(Key){.width = 4, .value = (double[]){0, 0, 0, 1}}, &error));
    double worst = 0, worst_length = 0;
    for (int degrees = 0; degrees < 180; degrees++) {
        const double angle = (degrees + 0.9) * PI / 180;
        const Quat end = quat_axis_angle(axis, angle);
        const Key key = {.time = 1, .width = 4, .value = (double[]){end.x, end.y, end.z, end.w}};
        ASSERT_OK(track_add_key(track, TRACK_ROTATION, &key, &error));
        for (int step = 0; step <= 20; step++) {
            float floats[TRS_FLOATS];
            ASSERT_OK(skeleton_apply(skeleton, clip, step / 20.0, &error));
            skeleton_get_pose(skeleton, floats);
            const Quat q = {floats[3], floats[4], floats[5], floats[6]};
            worst = fmax(worst, quat_angle_between(quat_normalize(q), quat_axis_angle(axis, angle * step / 20)));
            worst_length = fmax(worst_length, fabs(sqrt(quat_dot(q, q)) - 1));
        }
    }
    ASSERT_NEAR(worst, 0, 1e-6);
    ASSERT_NEAR(worst_length, 0, 1e-6);
    clip_release(clip);
    skeleton_free(skeleton);
}
END_TEST

START_TEST(a_blend_is_that_of_each_bone)
{
    generator = random_start(3, 0);
    Skeleton *skeleton = any_skeleton(MANY_BONES);
    Clip *a = any_clip(skeleton), *b = any_clip(skeleton);
    ASSERT_OK(skeleton_mix(skeleton, (ClipSample[]){{a, 0.3, 7}, {b, 1.1, 3}}, 2, &error));
    for (int bone = 0; bone < MANY_BONES; bone++) {
        const Trs expected = trs_blend(sampled(skeleton, a, bone, 0.3), sampled(skeleton, b, bone, 1.1), 0.3);
        ASSERT_NEAR(trs_difference(skeleton_local(skeleton, bone), expected), 0, 5e-6);
    }
    clip_release(a);
    clip_release(b);
    skeleton_free(skeleton);
}
END_TEST

/* Work on scales is skipped while they are all 1, so each way to gain or lose one is tried after each other. */
START_TEST(scales_come_and_go)
{
    generator = random_start(9, 0);
    Skeleton *skeleton = any_skeleton(0);
    Clip *clips[2] = {clip_new("plain", &error), clip_new("scaled", &error)};
    for (int bone = 0; bone < BONES; bone++) {
        const char name[] = {(char)('a' + bone), 0};
        const Trs rest = {any_vector(-1, 1), QUAT_IDENTITY, {1, 1, 1}};
        ASSERT_OK(skeleton_add_bone(skeleton, name, bone - 1, rest, NULL, &error));
        for (int i = 0; i < 2; i++)
            add_any_keys(clip_track(clips[i], name, &error), TRACK_ROTATION);
    }
    const int last = BONES - 1;
    ASSERT_OK(
        track_add_key(clips[1]->tracks[last], TRACK_SCALE, &(Key){.width = 3, .value = (double[]){3, 3, 3}}, &error));
    double expected = 1;
    for (int round = 0; round < 400; round++) {
        const int a = below(2), b = below(2), action = below(5);
        const double weight = between(-0.3, 1.3);
        if (action == 0) {
            expected = 1 + below(2);
            skeleton_set_local(skeleton, last,
                               (Trs){.rotation = QUAT_IDENTITY, .scale = {expected, expected, expected}});
        } else if (action == 1) {
            expected = 1;
            skeleton_rest(skeleton);
        } else if (action == 2) {
            expected = a ? scalar_lerp(expected, 3, weight) : expected;
            ASSERT_OK(skeleton_layer(skeleton, &(ClipSample){clips[a], 0, weight}, NULL, false, &error));
        } else {
            expected = scalar_lerp(1 + 2 * a, 1 + 2 * b, weight);
            ASSERT_OK(
                skeleton_mix(skeleton, (ClipSample[]){{clips[a], 0, 1 - weight}, {clips[b], 0, weight}}, 2, &error));
        }
        const Mat4 world = skeleton_world(skeleton, last);
        ASSERT_NEAR(skeleton_local(skeleton, last).scale.y, expected, 1e-5);
        ASSERT_NEAR(vec3_length(mat4_column(&world, 1)), fabs(expected), 1e-4);
    }
    clip_release(clips[0]);
    clip_release(clips[1]);
    skeleton_free(skeleton);
}
END_TEST

typedef struct PoseFloats {
    float floats[BONES * TRS_FLOATS];
} PoseFloats;

static PoseFloats floats_of(const Pose *pose)
{
    PoseFloats result;
    pose_to_floats(pose, result.floats);
    return result;
}

static void assert_pose_is(const Pose *pose, const PoseFloats *expected)
{
    const PoseFloats actual = floats_of(pose);
    ck_assert_mem_eq(&actual, expected, sizeof actual);
}

START_TEST(past_poses_outlast_every_change)
{
    generator = random_start(10, 0);
    Skeleton *skeleton = any_skeleton(BONES);
    Clip *clip = any_clip(skeleton), *foreign = clip_new("foreign", &error);
    clip_track(foreign, "wing", &error);
    ASSERT_OK(skeleton_past_reset(skeleton, &error));
    PoseFloats past[2] = {floats_of(skeleton_pose(skeleton)), floats_of(skeleton_pose(skeleton))};
    for (int round = 0; round < 600; round++) {
        const PoseFloats present = floats_of(skeleton_pose(skeleton));
        const int action = below(10);
        if (action == 0) {
            ASSERT_OK(skeleton_apply(skeleton, clip, between(0, 2), &error));
        } else if (action == 1) {
            ASSERT_FAILS(skeleton_apply(skeleton, foreign, 0, &error), "no track of clip");
            assert_pose_is(skeleton_pose(skeleton), &present);
        } else if (action == 2) {
            ASSERT_OK(skeleton_layer(skeleton, &(ClipSample){clip, 1, 0.5}, NULL, false, &error));
        } else if (action == 3) {
            skeleton_set_local(skeleton, 0, any_trs());
        } else if (action == 4) {
            skeleton_rest(skeleton);
        } else if (action == 5) {
            skeleton_set_pose(skeleton, past[1].floats);
        } else if (action == 6) {
            assert_pose_is(skeleton_past(skeleton, 0), &past[0]);
            assert_pose_is(skeleton_past(skeleton, 1), &past[1]);
        } else {
            skeleton_past_add(skeleton);
            past[1] = past[0];
            past[0] = present;
        }
    }
    clip_release(clip);
    clip_release(foreign);
    skeleton_free(skeleton);
}
END_TEST

static Mat4 world_by_hand(const Skeleton *skeleton, int bone)
{
    Mat4 world = MAT4_IDENTITY;
    for (; bone != NO_BONE; bone = skeleton_rig(skeleton)->bones[bone].parent) {
        const Mat4 local = mat4_compose(skeleton_local(skeleton, bone));
        world = mat4_mul(&local, &world);
    }
    const Mat4 placement = mat4_compose(skeleton_placement(skeleton));
    return mat4_mul(&placement, &world);
}

START_TEST(matrices_follow_every_change)
{
    generator = random_start(4, 0);
    Skeleton *skeleton = any_skeleton(MANY_BONES);
    for (int round = 0; round < 200; round++) {
        const Trs trs = any_trs();
        if (below(8) == 0)
            skeleton_place(skeleton, trs);
        else
            skeleton_set_local(skeleton, below(MANY_BONES), trs);
        const int bone = below(MANY_BONES);
        const Mat4 world = skeleton_world(skeleton, bone), expected = world_by_hand(skeleton, bone);
        for (int column = 0; column < 4; column++)
            ASSERT_VEC3_NEAR(mat4_column(&world, column), mat4_column(&expected, column), 5e-6);
    }
    skeleton_free(skeleton);
}
END_TEST

START_TEST(orientations_see_through_mirrors)
{
    generator = random_start(5, 0);
    Skeleton *skeleton = any_skeleton(BONES);
    for (int bone = 0; bone < BONES; bone++) {
        Trs trs = any_trs();
        trs.scale =
            (Vec3){copysign(1, trs.translation.x), copysign(1, trs.translation.y), copysign(1, trs.translation.z)};
        skeleton_set_local(skeleton, bone, trs);
    }
    skeleton_place(skeleton, (Trs){{1, 2, 3}, any_turn(PI), {2, -2, 2}});
    for (int bone = 0; bone < BONES; bone++) {
        const Mat4 world = skeleton_world(skeleton, bone);
        const Quat rotation = skeleton_orientation(skeleton, bone);
        ASSERT_NEAR(fabs(vec3_dot(quat_rotate(rotation, (Vec3){1, 0, 0}), mat4_column(&world, 0))), 2, 1e-5);
        ASSERT_NEAR(fabs(vec3_dot(quat_rotate(rotation, (Vec3){0, 1, 0}), mat4_column(&world, 1))), 2, 1e-5);
    }
    skeleton_free(skeleton);
}
END_TEST

/* One more key like a curve's own, anywhere; a curve of one key stays constant. */
static void repeat_any_key(Clip *clip)
{
    Track *track = clip->tracks[below(clip->track_count)];
    const TrackChannel channel = (TrackChannel)below(3);
    const Curve *curve = &track->curves[channel];
    if (curve->key_count == 0)
        return;
    double value[4];
    memcpy(value, curve_value(curve, below(curve->key_count)), (size_t)curve->width * sizeof(double));
    ASSERT_OK(
        track_add_key(track, channel, &(Key){.time = between(-1, 3), .width = curve->width, .value = value}, &error));
}

START_TEST(a_clip_that_is_being_edited_gives_the_bits_of_a_finished_one)
{
    generator = random_start(7, 0);
    int momentary = 0;
    for (int round = 0; round < 10; round++) {
        Skeleton *skeleton = any_skeleton(BONES);
        Clip *clip = any_clip(skeleton);
        for (int i = 0; i < 60; i++) {
            const double time = i % 2 ? below(9) * 0.25 : between(0, 2);
            float edited[BONES * TRS_FLOATS], finished[BONES * TRS_FLOATS];
            for (int key = 0; key < 5; key++)
                repeat_any_key(clip);
            ASSERT_OK(skeleton_apply(skeleton, clip, time, &error));
            momentary += ((const PoseTable *)clip->set->cache)->momentary;
            skeleton_get_pose(skeleton, edited);
            Clip *copy = clip_copy_without_tracks(clip, &error);
            for (int bone = 0; bone < BONES; bone++) {
                Track *track = track_copy(clip->tracks[bone], &error);
                ASSERT_OK(clip_add_track(copy, track, &error));
                track_release(track);
            }
            ASSERT_OK(skeleton_apply(skeleton, copy, time, &error));
            ck_assert(!((const PoseTable *)copy->set->cache)->momentary);
            skeleton_get_pose(skeleton, finished);
            ck_assert_mem_eq(edited, finished, sizeof edited);
            clip_release(copy);
        }
        for (int i = 0; i < 20; i++)
            ASSERT_OK(skeleton_apply(skeleton, clip, i * 0.1, &error));
        ck_assert(!((const PoseTable *)clip->set->cache)->momentary);
        clip_release(clip);
        skeleton_free(skeleton);
    }
    ck_assert_int_eq(momentary, 590);
}
END_TEST

START_TEST(a_long_chain_has_the_orientations_of_its_pose)
{
    generator = random_start(8, 0);
    Skeleton *skeleton = any_skeleton(0);
    for (int bone = 0; bone < MANY_BONES; bone++) {
        char name[16];
        snprintf(name, sizeof name, "b%d", bone);
        ASSERT_OK(skeleton_add_bone(skeleton, name, bone - 1, any_trs(), NULL, &error));
    }
    for (int i = 0; i < 200; i++) {
        Trs trs = any_trs();
        trs.scale = any_vector(-1, 1);
        if (i % 10 == 0)
            skeleton_place(skeleton, trs);
        else
            skeleton_set_local(skeleton, below(MANY_BONES), trs);
        const int bone = below(MANY_BONES);
        const Trs placement = skeleton_placement(skeleton);
        const Quat walked = pose_orientation(skeleton_pose(skeleton), skeleton_rig(skeleton), bone, &placement);
        ASSERT_NEAR(quat_angle_between(skeleton_orientation(skeleton, bone), walked), 0, 1e-12);
    }
    skeleton_free(skeleton);
}
END_TEST

START_TEST(a_table_stays_in_proportion_to_unrelated_keys)
{
    generator = random_start(6, 0);
    Skeleton *skeleton = any_skeleton(MANY_BONES);
    Clip *clip = any_clip(skeleton);
    const PoseTable *table = pose_table_for(clip, skeleton_rig(skeleton), &(Hash){0}, &baseline_host, &error);
    int keys = 0, rows = 0;
    for (int i = 0; i < clip->track_count; i++)
        for (TrackChannel channel = TRACK_POSITION; channel <= TRACK_SCALE; channel++)
            keys += clip->tracks[i]->curves[channel].key_count;
    for (int i = 0; i < table->stream_count; i++)
        rows += table->streams[i].times ? table->streams[i].times->count : table->streams[i].kind == STREAM_CONSTANT;
    ck_assert_int_le(rows, keys);

    Clip *copy = clip_copy(clip, &error);
    ck_assert_ptr_eq(pose_table_for(copy, skeleton_rig(skeleton), &(Hash){0}, &baseline_host, &error), table);
    clip_release(copy);
    clip_release(clip);
    skeleton_free(skeleton);
}
END_TEST

/* Each vertex has five joints where `wide`, and else the usual four. */
static void add_any_skin(Skeleton *skeleton, SkinMethod method, bool wide)
{
    enum { VERTICES = 531 };
    Mesh *mesh = mesh_new(VERTICES, 0, 0, &error);
    Skin *skin = skin_new(BONES, VERTICES, wide ? 5 : 4, &error);
    mesh->normals = NEW(Float3, VERTICES, &error);
    skin->method = method;
    for (int joint = 0; joint < BONES; joint++) {
        skin->bones[joint] = BONES - 1 - joint;
        skin->inverse_binds[joint] = mat4_compose(any_trs());
    }
    for (int i = 0; i < VERTICES * skin->influence_count; i++) {
        mesh->positions[i % VERTICES] = float3_from_vec3(any_vector(-1, 1));
        mesh->normals[i % VERTICES] = float3_from_vec3(vec3_normalize(any_vector(-1, 1)));
        skin->joints[i] = (uint16_t)below(BONES);
        skin->weights[i] = (float)(i % skin->influence_count + 1) / (wide ? 15 : 10);
    }
    ASSERT_OK(skeleton_add_skinned_part(skeleton, mesh, skin, &error));
    mesh_release(mesh);
    skin_release(skin);
}

static void check_linear_skin(Skeleton *skeleton, int index)
{
    const Part *part = &skeleton_rig(skeleton)->parts[index];
    const Skin *skin = part->skin;
    Mesh *posed = NULL;
    ASSERT_OK(skeleton_pose_mesh(skeleton, index, &posed, &error));
    for (int vertex = 0; vertex < posed->vertex_count; vertex++) {
        Mat4 blend = {{0}};
        for (int slot = vertex * skin->influence_count; slot < (vertex + 1) * skin->influence_count; slot++) {
            const Mat4 world = world_by_hand(skeleton, skin->bones[skin->joints[slot]]);
            const Mat4 matrix = mat4_mul(&world, &skin->inverse_binds[skin->joints[slot]]);
            for (int i = 0; i < COUNT_OF(blend.m); i++)
                blend.m[i] += skin->weights[slot] * matrix.m[i];
        }
        ASSERT_VEC3_NEAR(vec3_from_float3(posed->positions[vertex]),
                         mat4_point(&blend, vec3_from_float3(part->mesh->positions[vertex])), 1e-5);
        const Vec3 before = vec3_from_float3(part->mesh->normals[vertex]), tangent = vec3_perpendicular(before);
        const Vec3 after = vec3_from_float3(posed->normals[vertex]);
        ASSERT_NEAR(vec3_length(after), 1, 1e-6);
        ASSERT_NEAR(vec3_dot(after, mat4_direction(&blend, tangent)), 0, 1e-4);
        ASSERT_NEAR(vec3_dot(after, mat4_direction(&blend, vec3_cross(before, tangent))), 0, 1e-4);
        ck_assert_double_gt(vec3_dot(after, mat4_direction(&blend, before)), 0);
    }
    mesh_release(posed);
}

START_TEST(linear_skinning_blends_matrices_and_keeps_normals_square)
{
    generator = random_start(7, 0);
    Skeleton *skeleton = any_skeleton(BONES);
    skeleton_place(skeleton, (Trs){{1, 2, 3}, any_turn(PI), {1, -2, 0.5}});
    add_any_skin(skeleton, SKIN_LINEAR, false);
    add_any_skin(skeleton, SKIN_LINEAR, true);
    check_linear_skin(skeleton, 0);
    check_linear_skin(skeleton, 1);
    skeleton_free(skeleton);
}
END_TEST

static Hash hash_of_work(Skeleton *skeleton, Clip *a, Clip *b)
{
    float mask[BONES], pose[BONES * TRS_FLOATS];
    for (int bone = 0; bone < BONES; bone++)
        mask[bone] = (float)(bone % 4) / 3;
    ASSERT_OK(skeleton_mix(skeleton, (ClipSample[]){{a, 0.3, 1}, {b, 1.1, 2}}, 2, &error));
    ASSERT_OK(skeleton_layer(skeleton, &(ClipSample){a, 1.4, 0.6}, mask, false, &error));
    ASSERT_OK(skeleton_layer(skeleton, &(ClipSample){b, 0.6, 0.1}, mask, true, &error));
    skeleton_get_pose(skeleton, pose);
    Hash hash = hash_bytes(pose, sizeof pose);
    for (int part = 0; part < skeleton_rig(skeleton)->part_count; part++) {
        Mesh *posed = NULL;
        ASSERT_OK(skeleton_pose_mesh(skeleton, part, &posed, &error));
        const size_t size = (size_t)posed->vertex_count * sizeof(Float3);
        hash = hash_chain(hash, hash_chain(hash_bytes(posed->positions, size), hash_bytes(posed->normals, size)));
        mesh_release(posed);
    }
    return hash;
}

START_TEST(every_vector_path_gives_the_same_bits)
{
    generator = random_start(8, 0);
    const Host widest_host = {.cpu = cpu_detect()};
    Skeleton *baseline = any_skeleton(BONES);
    add_any_skin(baseline, SKIN_LINEAR, false);
    add_any_skin(baseline, SKIN_LINEAR, true);
    add_any_skin(baseline, SKIN_DUAL_QUATERNION, false);
    Skeleton *widest = skeleton_new(skeleton_rig(baseline), &widest_host, &error);
    Clip *a = any_clip(baseline), *b = any_clip(baseline);
    ck_assert(hash_equal(hash_of_work(baseline, a, b), hash_of_work(widest, a, b)));
    clip_release(a);
    clip_release(b);
    skeleton_free(baseline);
    skeleton_free(widest);
}
END_TEST

SUITE(pose)
{
    ADD(the_table_gives_what_the_tracks_do);
    ADD(slerp_keeps_an_even_pace_at_every_angle);
    ADD(a_blend_is_that_of_each_bone);
    ADD(scales_come_and_go);
    ADD(past_poses_outlast_every_change);
    ADD(matrices_follow_every_change);
    ADD(orientations_see_through_mirrors);
    ADD(a_clip_that_is_being_edited_gives_the_bits_of_a_finished_one);
    ADD(a_long_chain_has_the_orientations_of_its_pose);
    ADD(a_table_stays_in_proportion_to_unrelated_keys);
    ADD(linear_skinning_blends_matrices_and_keeps_normals_square);
    ADD(every_vector_path_gives_the_same_bits);
}
