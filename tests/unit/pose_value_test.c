/* A Pose with a Rig alone, against trigonometry, and handed to and from a skeleton. */
#include "suite.h"

#include "anim/pose_sampler.h"
#include "anim/skeleton.h"

#include <stdio.h>

enum { BONES = 11 }; /* more than one block */

static Error error;

static Quat about_z(double angle)
{
    return quat_axis_angle((Vec3){0, 0, 1}, angle);
}

/* A chain of unit bones along +X. Its root stands at (0, 0, 5), turned a quarter about Z and scaled by 2. */
static Rig *chain_rig(void)
{
    Rig *rig = rig_new(&error);
    ASSERT_OK(rig_add_bone(rig, "b0", NO_BONE, (Trs){{0, 0, 5}, about_z(PI / 2), {2, 2, 2}}, &error));
    for (int bone = 1; bone < BONES; bone++) {
        char name[16];
        snprintf(name, sizeof name, "b%d", bone);
        ASSERT_OK(rig_add_bone(rig, name, bone - 1, (Trs){{1, 0, 0}, QUAT_IDENTITY, {1, 1, 1}}, &error));
    }
    return rig;
}

/* Turns one bone about Z at a radian a second. */
static Clip *bending_clip(const char *bone)
{
    Clip *clip = clip_new("bend", &error);
    for (int time = 0; time <= 1; time++) {
        double q[4];
        quat_to_numbers(about_z(time), q);
        ASSERT_OK(track_add_key(clip_track(clip, bone, &error), TRACK_ROTATION,
                                &(Key){.time = time, .width = 4, .value = q}, &error));
    }
    return clip;
}

static void bend(Pose *pose, int bone, double angle)
{
    pose_set_local(pose, bone, (Trs){{1, 0, 0}, about_z(angle), {1, 1, 1}});
}

/* Where the last joint is, with one bone bent. */
static Vec3 tip_by_hand(int bone, double angle)
{
    const int below = BONES - 1 - bone;
    return (Vec3){-2 * below * scalar_sin(angle), 2 * (bone + below * scalar_cos(angle)), 5};
}

static Vec3 tip_of(const Pose *pose, const Rig *rig)
{
    BoneMatrix matrices[BONES];
    pose_to_model_space(pose, rig, 0, cpu_detect().simd, matrices);
    return bone_matrix_column(&matrices[BONES - 1], 3);
}

START_TEST(a_pose_starts_at_rest_and_a_copy_is_its_own)
{
    Rig *rig = chain_rig();
    Pose pose, copy;
    ASSERT_OK(pose_init(&pose, rig, &error) && pose_init(&copy, rig, &error));
    ASSERT_VEC3_NEAR(tip_of(&pose, rig), tip_by_hand(0, 0), 1e-5);
    bend(&pose, 9, 0.7);
    pose_copy(&copy, &pose);
    bend(&pose, 9, -0.2);
    ASSERT_VEC3_NEAR(tip_of(&copy, rig), tip_by_hand(9, 0.7), 1e-5);
    ASSERT_VEC3_NEAR(tip_of(&pose, rig), tip_by_hand(9, -0.2), 1e-5);
    ASSERT_NEAR(quat_angle_between(pose_local(&copy, 9).rotation, about_z(0.7)), 0, 1e-6);
    ASSERT_NEAR(quat_angle_between(pose_orientation(&copy, rig, 10, &TRS_IDENTITY), about_z(PI / 2 + 0.7)), 0, 1e-6);
    pose_free(&pose);
    pose_free(&copy);
    rig_release(rig);
}
END_TEST

START_TEST(a_blend_interpolates_and_extrapolates_bones_and_morph_weights)
{
    static const float weights[] = {0, 0.25F, 1, 1.5F, -1};
    Rig *rig = chain_rig();
    Pose pose, other;
    ASSERT_OK(pose_init(&pose, rig, &error) && pose_init(&other, rig, &error));
    pose.morph_count = other.morph_count = 1; /* there is always room for one */
    bend(&other, 3, 1);
    other.morphs[0] = 1;
    for (size_t i = 0; i < sizeof weights / sizeof *weights; i++) {
        bend(&pose, 3, 0.2);
        pose.morphs[0] = 0.2F;
        pose_blend(&pose, &other, weights[i], SIMD_BASELINE);
        ASSERT_VEC3_NEAR(tip_of(&pose, rig), tip_by_hand(3, 0.2 + 0.8 * weights[i]), 2e-5);
        ASSERT_NEAR(pose.morphs[0], 0.2 + 0.8 * weights[i], 1e-6);
    }
    pose_free(&pose);
    pose_free(&other);
    rig_release(rig);
}
END_TEST

START_TEST(clips_are_sampled_mixed_and_layered_with_no_skeleton)
{
    Rig *rig = chain_rig();
    Clip *clip = bending_clip("b8"), *foreign = bending_clip("wing");
    Pose pose;
    PoseSampler sampler;
    ASSERT_OK(pose_init(&pose, rig, &error) && pose_sampler_init(&sampler, rig, NULL, &error));
    bend(&pose, 2, 1); /* it has no keys, so it goes back to rest */
    ASSERT_OK(pose_sample(&pose, &sampler, clip, 0.4, &error));
    ASSERT_VEC3_NEAR(tip_of(&pose, rig), tip_by_hand(8, 0.4), 1e-5);
    ASSERT_OK(pose_mix(&pose, &sampler, (ClipSample[]){{clip, 0.2, 3}, {clip, 1, 1}}, 2, &error));
    ASSERT_VEC3_NEAR(tip_of(&pose, rig), tip_by_hand(8, 0.4), 1e-5);
    ASSERT_OK(pose_layer(&pose, &sampler, &(ClipSample){clip, 0.6, 0.5}, NULL, true, &error));
    ASSERT_VEC3_NEAR(tip_of(&pose, rig), tip_by_hand(8, 0.7), 1e-5);
    ASSERT_FAILS(pose_sample(&pose, &sampler, foreign, 0, &error), "no track of clip");
    ASSERT_VEC3_NEAR(tip_of(&pose, rig), tip_by_hand(8, 0.7), 1e-5);
    pose_free(&pose);
    pose_sampler_free(&sampler);
    clip_release(clip);
    clip_release(foreign);
    rig_release(rig);
}
END_TEST

START_TEST(a_skeleton_takes_a_pose_and_gives_it_back)
{
    Rig *rig = chain_rig();
    Skeleton *skeleton = skeleton_new(rig, NULL, &error);
    Pose pose;
    ASSERT_OK(pose_init(&pose, rig, &error));
    ASSERT_VEC3_NEAR(skeleton_joint(skeleton, BONES - 1), tip_by_hand(0, 0), 1e-5);
    const uint64_t revision = skeleton_revision(skeleton);
    bend(&pose, 4, 0.9);
    skeleton_assign_pose(skeleton, &pose);
    bend(&pose, 4, 0);
    ck_assert(skeleton_revision(skeleton) != revision);
    ASSERT_VEC3_NEAR(skeleton_joint(skeleton, BONES - 1), tip_by_hand(4, 0.9), 1e-5);

    pose_copy(&pose, skeleton_pose(skeleton));
    skeleton_free(skeleton);
    ASSERT_VEC3_NEAR(tip_of(&pose, rig), tip_by_hand(4, 0.9), 1e-5);
    pose_free(&pose);
    rig_release(rig);
}
END_TEST

SUITE(pose_value)
{
    ADD(a_pose_starts_at_rest_and_a_copy_is_its_own);
    ADD(a_blend_interpolates_and_extrapolates_bones_and_morph_weights);
    ADD(clips_are_sampled_mixed_and_layered_with_no_skeleton);
    ADD(a_skeleton_takes_a_pose_and_gives_it_back);
}
