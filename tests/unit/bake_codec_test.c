/* Assets and predicted values come back bit for bit, and what does not fit together is refused. */
#include "bake/frame_codec.h"
#include "bake_samples.h"
#include "suite.h"

static void assert_sample_mesh(const Mesh *mesh)
{
    Mesh *wanted = sample_mesh(1);
    const size_t count = (size_t)wanted->vertex_count;
    const Material *material = &mesh->surfaces[0].material;
    const TextureSlot *slot = &material->textures[TEXTURE_NORMAL];
    ck_assert_mem_eq(mesh->positions, wanted->positions, count * sizeof(Float3));
    ck_assert_mem_eq(mesh->normals, wanted->normals, count * sizeof(Float3));
    ck_assert_mem_eq(mesh->uvs, wanted->uvs, count * sizeof(Float2));
    ck_assert_mem_eq(mesh->colors, wanted->colors, count * sizeof(Float4));
    ck_assert_mem_eq(mesh->triangles, wanted->triangles, sizeof(uint32_t[SAMPLE_SIDE - 1][3]));
    ck_assert(mesh->edge_count == 1 && mesh->edges[1] == 1 && !strcmp(mesh->name, "sheet"));
    ck_assert(!strcmp(material->name, "linen") && material->roughness == 0.25F && material->alpha_mode == ALPHA_MASK);
    ck_assert(slot->wrap_u == WRAP_CLAMP && slot->wrap_v == WRAP_MIRROR && slot->nearest);
    ck_assert(slot->texture->size == 6 && !memcmp(slot->texture->bytes, "pixels", 6));
    ck_assert(!strcmp(mesh->morphs[0].name, "bulge") && mesh->morphs[0].weight == 0.5F);
    ck_assert(mesh->morphs[0].positions[7].z == 0.125F && mesh->morphs[0].normals);
    mesh_release(wanted);
}

static void assert_sample_rig(const Rig *rig)
{
    const Skin *skin = rig->parts[0].skin;
    ck_assert(rig->bone_count == 3 && rig_find_bone(rig, "wrist") == 2 && rig->bones[2].parent == 1);
    ck_assert(rig->bones[2].rest.translation.y == 2 && rig->bones[2].rest.scale.z == 2);
    ck_assert(rig->part_count == 2 && rig->morph_count == 2 && rig->parts[1].bone == 2 && !rig->parts[1].skin);
    ck_assert(skin->method == SKIN_DUAL_QUATERNION && skin->bones[1] == 2 && skin->inverse_binds[1].m[15] == 1);
    ck_assert(skin->joints[71] == 1 && skin->weights[71] == 0.75F);
    ck_assert_ptr_eq(rig->parts[0].mesh, rig->parts[1].mesh);
    assert_sample_mesh(rig->parts[0].mesh);
}

static Buffer saved_sample(void)
{
    Error error;
    Buffer bytes = {0};
    Rig *rig = sample_rig();
    Archive archive = archive_saving(&bytes);
    archive_rig(&archive, &rig);
    archive_mesh(&archive, &rig->parts[0].mesh);
    ASSERT_OK(archive_finish(&archive, &error));
    rig_release(rig);
    return bytes;
}

START_TEST(an_archived_rig_is_whole_and_shares_its_mesh)
{
    Error error;
    Buffer bytes = saved_sample();
    for (size_t size = 0; size <= bytes.size; size++) {
        Archive archive = archive_restoring((Bytes){bytes.data, size});
        Rig *rig = NULL;
        Mesh *mesh = NULL;
        archive_rig(&archive, &rig);
        archive_mesh(&archive, &mesh);
        if (archive_finish(&archive, &error) != (size == bytes.size))
            ck_abort_msg("%zu of %zu bytes", size, bytes.size);
        if (size == bytes.size) {
            assert_sample_rig(rig);
            ck_assert_ptr_eq(mesh, rig->parts[0].mesh);
        }
        rig_release(rig);
        mesh_release(mesh);
    }
    buffer_free(&bytes);
}

START_TEST(a_baked_rig_is_whole_and_keeps_its_address)
{
    Error error;
    char path[SAMPLE_PATH_SIZE];
    Frame first = {0}, later = {0};
    write_sample(sample_path(path, "a.bake"), 0, 25, NULL);
    BakeReader *reader = bake_open(path, &error);
    ASSERT_OK(reader && bake_read_frame(reader, 0, &first, &error) && bake_read_frame(reader, 25, &later, &error));
    ck_assert_ptr_eq(first.objects[0].rig, later.objects[0].rig);
    bake_close(reader);
    assert_sample_rig(later.objects[0].rig);
    frame_free(&first);
    frame_free(&later);
}

static void draw_a_new_mesh(Frame *frame)
{
    mesh_release(frame->drawn_meshes[0]);
    frame->drawn_meshes[0] = sample_mesh((float)frame->number + 10);
}

START_TEST(the_reader_lets_go_of_assets_that_have_gone)
{
    Error error;
    char path[SAMPLE_PATH_SIZE];
    Frame frame = {0};
    write_sample(sample_path(path, "a.bake"), 0, 30, draw_a_new_mesh);
    BakeReader *reader = bake_open(path, &error);
    for (int number = 0; number <= 30; number++)
        ASSERT_OK(bake_read_frame(reader, number, &frame, &error));
    /* Every mesh holds this texture: the rig's, the sheet's and the last one drawn. The reader holds it too. */
    ck_assert_int_eq(frame.drawn_meshes[0]->surfaces[0].material.textures[TEXTURE_NORMAL].texture->references, 4);
    bake_close(reader);
    frame_free(&frame);
}

START_TEST(every_predictor_is_lossless_on_any_bits)
{
    enum { MOST = 77 };
    uint32_t now[MOST], before[MOST], residuals[MOST], spare[MOST], values[MOST], state = 1;
    uint8_t bytes[PLANE_COUNT][MOST], *const planes[] = {bytes[0], bytes[1], bytes[2], bytes[3]};
    for (int i = 0; i < MOST; i++) {
        now[i] = state = state * 2654435761U + 12345;
        before[i] = i % 3 ? ~state : 0x80000000U;
    }
    for (int predictor = 0; predictor < PREDICTOR_COUNT; predictor++)
        for (size_t width = 1; width <= 11; width += 2)
            for (size_t count = width; count <= MOST; count += 3 * width) {
                residual_encode(&(Words){now, before, count, width}, predictor, residuals, spare);
                residual_split(residuals, count, planes);
                residual_join(planes, count, spare);
                memcpy(values, before, sizeof values);
                residual_decode(values, spare, count, width, predictor);
                ck_assert(memcmp(values, now, count * sizeof *now) == 0);
            }
}

START_TEST(the_predictor_that_fits_is_chosen)
{
    enum { COUNT = 300 };
    uint32_t line[COUNT], noise[COUNT], state = 1;
    for (uint32_t i = 0; i < COUNT; i++) {
        line[i] = 1000000 * (i % 3) + 5000 * (i / 3);
        noise[i] = state = state * 2654435761U + 12345;
    }
    ck_assert_int_eq(residual_choose(&(Words){line, NULL, COUNT, 3}), 2 * PREDICT_FROM_LAST_ITEM);
    ck_assert_int_eq(residual_choose(&(Words){line, noise, COUNT, 3}), 2 * PREDICT_FROM_LAST_ITEM);
    ck_assert_int_eq(residual_choose(&(Words){noise, noise, COUNT, 3}), PREDICT_FROM_LAST_FRAME);
}

START_TEST(a_frame_that_does_not_fit_its_objects_is_refused)
{
    Error error;
    Frame frame = {0};
    sample_frame(&frame, 20);
    ASSERT_OK(frame_validate_layout(&frame, &error) && frame_validate_values(&frame, &error));
    ASSERT_FAILS(frame_add_channel(&frame, "arm", "pose", CHANNEL_FLOAT32, 1, 1, &error), "already has a channel");
    ((int32_t *)frame_find_channel(&frame, "sheet", "torn")->values)[1] = 37;
    ASSERT_FAILS(frame_validate_values(&frame, &error), "names point 37");
    frame.objects[0].parent = "arm";
    ASSERT_FAILS(frame_validate_layout(&frame, &error), "attached to itself");
    frame.objects[1].parent_bone = 3;
    ASSERT_FAILS(frame_validate_layout(&frame, &error), "a bone that \"arm\" lacks");
    frame.channels[1].item_count = 2;
    ASSERT_FAILS(frame_validate_layout(&frame, &error), "\"arm/pose\" must hold 3 by 10 floats");
    frame_free(&frame);
}

START_TEST(a_block_cannot_claim_more_than_its_bytes_could_hold)
{
    Error error;
    Packer packer = {0};
    Buffer out = {0};
    const uint32_t block[] = {800000000, 4, 0};
    Reader in = {.rest = {(const uint8_t *)block, sizeof block}};
    ASSERT_FAILS(block_read(&packer, &in, &out, &error), "impossible size");
    ck_assert_ptr_null(out.data);
}

SUITE(bake_codec)
{
    ADD(an_archived_rig_is_whole_and_shares_its_mesh);
    ADD(a_baked_rig_is_whole_and_keeps_its_address);
    ADD(the_reader_lets_go_of_assets_that_have_gone);
    ADD(every_predictor_is_lossless_on_any_bits);
    ADD(the_predictor_that_fits_is_chosen);
    ADD(a_frame_that_does_not_fit_its_objects_is_refused);
    ADD(a_block_cannot_claim_more_than_its_bytes_could_hold);
}
