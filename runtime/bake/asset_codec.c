/* The encoding of each type of asset. A decoder takes no memory for an array before it has seen the array's bytes. */
#include "bake/assets.h"

#include "bake/field_tables.h"
#include "core/memory.h"

#include <string.h>

enum { HAS_NORMALS = 1, HAS_UVS = 2, HAS_COLORS = 4 };
enum { HAS_FIELDS = 128 }; /* added to the type in the first byte */

/* Fewer bytes than any surface or morph target takes. */
enum { SMALLEST_ENTRY = 8 };

_Static_assert(sizeof(Trs) == TRS_FLOATS * sizeof(double) && sizeof(int) == sizeof(int32_t), "stored as they lie");

typedef struct Decoder {
    Reader *in;
    const AssetLinks *links;
    Error *error;
} Decoder;

static bool malformed(const Decoder *decoder)
{
    return error_set(decoder->error, "an asset is malformed");
}

static bool intact(const Decoder *decoder)
{
    return !decoder->in->failed || malformed(decoder);
}

/* A count of things that each take at least `size` of the bytes left. */
static int read_count(Reader *in, size_t size)
{
    const uint32_t count = reader_u32(in);
    in->failed |= count > INT32_MAX || count > in->rest.size / size;
    return in->failed ? 0 : (int)count;
}

static int read_choice(Reader *in, int last)
{
    const int choice = reader_u8(in);
    in->failed |= choice > last;
    return in->failed ? 0 : choice;
}

/* `address` is that of the pointer to fill. */
static bool read_array(const Decoder *decoder, void *address, size_t count, size_t size)
{
    const void *items = reader_take(decoder->in, count, size);
    void *copy = intact(decoder) ? memory_copy(items, count, size, decoder->error) : NULL;
    memcpy(address, &copy, sizeof copy);
    return copy;
}

static void write_name(Buffer *out, const char *name)
{
    buffer_write_u8(out, name != NULL);
    if (name)
        buffer_write_text(out, name);
}

static bool read_name(const Decoder *decoder, char **name)
{
    return !read_choice(decoder->in, 1) || (*name = memory_copy_text(reader_text(decoder->in), decoder->error));
}

static bool read_link(const Decoder *decoder, AssetType type, void **asset)
{
    return intact(decoder) && decoder->links->read(decoder->links->context, type, decoder->in, asset, decoder->error);
}

static void encode_texture(const Texture *texture, Buffer *out)
{
    buffer_write_text(out, texture->media_type);
    buffer_write_u32(out, (uint32_t)texture->size);
    buffer_write(out, texture->bytes, texture->size);
}

static Texture *decode_texture(const Decoder *decoder)
{
    const char *media_type = reader_text(decoder->in);
    const size_t size = reader_u32(decoder->in);
    const Bytes bytes = {reader_take(decoder->in, size, 1), size};
    return intact(decoder) ? texture_new(media_type, bytes, decoder->error) : NULL;
}

static bool encode_material(const Material *material, const AssetLinks *links, Buffer *out, Error *error)
{
    write_name(out, material->name);
    buffer_write(out, &material->base_color, sizeof(Float4));
    buffer_write(out, &material->emissive, sizeof(Float3));
    buffer_write_f32(out, material->metallic);
    buffer_write_f32(out, material->roughness);
    buffer_write_f32(out, material->alpha_cutoff);
    buffer_write_u8(out, (uint8_t)material->alpha_mode);
    buffer_write_u8(out, material->double_sided);
    for (int role = 0; role < TEXTURE_ROLE_COUNT; role++) {
        const TextureSlot *slot = &material->textures[role];
        if (!links->write(links->context, ASSET_TEXTURE, slot->texture, out, error))
            return false;
        buffer_write_u8(out, (uint8_t)slot->wrap_u);
        buffer_write_u8(out, (uint8_t)slot->wrap_v);
        buffer_write_u8(out, slot->nearest);
    }
    return true;
}

static bool decode_material(const Decoder *decoder, Material *material)
{
    Reader *in = decoder->in;
    if (!read_name(decoder, &material->name))
        return false;
    float numbers[10];
    reader_read(in, numbers, sizeof numbers);
    for (int i = 0; i < COUNT_OF(numbers); i++)
        in->failed |= !isfinite(numbers[i]);
    material->base_color = (Float4){numbers[0], numbers[1], numbers[2], numbers[3]};
    material->emissive = (Float3){numbers[4], numbers[5], numbers[6]};
    material->metallic = numbers[7];
    material->roughness = numbers[8];
    material->alpha_cutoff = numbers[9];
    material->alpha_mode = (AlphaMode)read_choice(in, ALPHA_BLEND);
    material->double_sided = read_choice(in, 1);
    for (int role = 0; role < TEXTURE_ROLE_COUNT; role++) {
        TextureSlot *slot = &material->textures[role];
        void *texture;
        if (!read_link(decoder, ASSET_TEXTURE, &texture))
            return false;
        slot->texture = texture;
        slot->wrap_u = (TextureWrap)read_choice(in, WRAP_MIRROR);
        slot->wrap_v = (TextureWrap)read_choice(in, WRAP_MIRROR);
        slot->nearest = read_choice(in, 1);
    }
    return true;
}

static bool encode_mesh(const Mesh *mesh, const AssetLinks *links, Buffer *out, Error *error)
{
    const size_t vertices = (size_t)mesh->vertex_count;
    buffer_write_u32(out, (uint32_t)mesh->vertex_count);
    buffer_write_u32(out, (uint32_t)mesh->triangle_count);
    buffer_write_u32(out, (uint32_t)mesh->edge_count);
    buffer_write(out, mesh->positions, vertices * sizeof(Float3));
    buffer_write(out, mesh->triangles, (size_t)mesh->triangle_count * sizeof(uint32_t[3]));
    buffer_write(out, mesh->edges, (size_t)mesh->edge_count * sizeof(uint32_t[2]));
    write_name(out, mesh->name);
    buffer_write_u8(out,
                    (mesh->normals ? HAS_NORMALS : 0) | (mesh->uvs ? HAS_UVS : 0) | (mesh->colors ? HAS_COLORS : 0));
    if (mesh->normals)
        buffer_write(out, mesh->normals, vertices * sizeof(Float3));
    if (mesh->uvs)
        buffer_write(out, mesh->uvs, vertices * sizeof(Float2));
    if (mesh->colors)
        buffer_write(out, mesh->colors, vertices * sizeof(Float4));
    buffer_write_u32(out, (uint32_t)mesh->surface_count);
    for (int i = 0; i < mesh->surface_count; i++) {
        buffer_write_u32(out, (uint32_t)mesh->surfaces[i].triangle_count);
        if (!encode_material(&mesh->surfaces[i].material, links, out, error))
            return false;
    }
    buffer_write_u32(out, (uint32_t)mesh->morph_count);
    for (int i = 0; i < mesh->morph_count; i++) {
        const MorphTarget *morph = &mesh->morphs[i];
        buffer_write_text(out, morph->name ? morph->name : "");
        buffer_write_f32(out, morph->weight);
        buffer_write_u8(out, morph->normals != NULL);
        buffer_write(out, morph->positions, vertices * sizeof(Float3));
        if (morph->normals)
            buffer_write(out, morph->normals, vertices * sizeof(Float3));
    }
    return true;
}

static bool decode_attributes(const Decoder *decoder, Mesh *mesh)
{
    const size_t vertices = (size_t)mesh->vertex_count;
    const int has = read_choice(decoder->in, HAS_NORMALS | HAS_UVS | HAS_COLORS);
    return (!(has & HAS_NORMALS) || read_array(decoder, &mesh->normals, vertices, sizeof(Float3))) &&
           (!(has & HAS_UVS) || read_array(decoder, &mesh->uvs, vertices, sizeof(Float2))) &&
           (!(has & HAS_COLORS) || read_array(decoder, &mesh->colors, vertices, sizeof(Float4)));
}

static bool decode_surfaces(const Decoder *decoder, Mesh *mesh)
{
    const int count = read_count(decoder->in, SMALLEST_ENTRY);
    if (count > 0 && !(mesh->surfaces = NEW(MeshSurface, count, decoder->error)))
        return false;
    for (int first = 0; mesh->surface_count < count;) {
        MeshSurface *surface = &mesh->surfaces[mesh->surface_count++];
        const uint32_t triangles = reader_u32(decoder->in);
        if (triangles > (uint32_t)(mesh->triangle_count - first))
            return malformed(decoder);
        surface->first_triangle = first;
        surface->triangle_count = (int)triangles;
        first += surface->triangle_count;
        if (!decode_material(decoder, &surface->material))
            return false;
    }
    return true;
}

static bool decode_morphs(const Decoder *decoder, Mesh *mesh)
{
    const size_t vertices = (size_t)mesh->vertex_count;
    const int count = read_count(decoder->in, SMALLEST_ENTRY);
    if (count > 0 && !(mesh->morphs = NEW(MorphTarget, count, decoder->error)))
        return false;
    while (mesh->morph_count < count) {
        MorphTarget *morph = &mesh->morphs[mesh->morph_count++];
        morph->name = memory_copy_text(reader_text(decoder->in), decoder->error);
        morph->weight = reader_f32(decoder->in);
        const bool has_normals = read_choice(decoder->in, 1);
        if (!morph->name || !read_array(decoder, &morph->positions, vertices, sizeof(Float3)) ||
            (has_normals && !read_array(decoder, &morph->normals, vertices, sizeof(Float3))))
            return false;
    }
    return true;
}

static Mesh *decode_mesh(const Decoder *decoder)
{
    Reader *in = decoder->in;
    const int vertices = read_count(in, sizeof(Float3));
    const int triangles = read_count(in, sizeof(uint32_t[3]));
    const int edges = read_count(in, sizeof(uint32_t[2]));
    Mesh *mesh = intact(decoder) ? mesh_new(vertices, triangles, edges, decoder->error) : NULL;
    if (!mesh)
        return NULL;
    if (vertices > 0)
        reader_read(in, mesh->positions, (size_t)vertices * sizeof(Float3));
    if (triangles > 0)
        reader_read(in, mesh->triangles, (size_t)triangles * sizeof(uint32_t[3]));
    if (edges > 0)
        reader_read(in, mesh->edges, (size_t)edges * sizeof(uint32_t[2]));
    if (read_name(decoder, &mesh->name) && decode_attributes(decoder, mesh) && decode_surfaces(decoder, mesh) &&
        decode_morphs(decoder, mesh) && intact(decoder))
        return mesh;
    mesh_release(mesh);
    return NULL;
}

static void encode_skin(const Skin *skin, Buffer *out)
{
    const size_t slots = (size_t)skin->vertex_count * (size_t)skin->influence_count;
    buffer_write_u8(out, (uint8_t)skin->method);
    buffer_write_u32(out, (uint32_t)skin->joint_count);
    buffer_write_u32(out, (uint32_t)skin->vertex_count);
    buffer_write_u32(out, (uint32_t)skin->influence_count);
    buffer_write(out, skin->bones, (size_t)skin->joint_count * sizeof(int32_t));
    buffer_write(out, skin->inverse_binds, (size_t)skin->joint_count * sizeof(Mat4));
    buffer_write(out, skin->joints, slots * sizeof(uint16_t));
    buffer_write(out, skin->weights, slots * sizeof(float));
}

/* Its bones are checked by the rig that takes it. */
static bool skin_is_sound(const Skin *skin, size_t slots)
{
    for (size_t i = 0; i < slots; i++)
        if (skin->joints[i] >= skin->joint_count || !isfinite(skin->weights[i]))
            return false;
    for (int joint = 0; joint < skin->joint_count; joint++)
        for (int i = 0; i < COUNT_OF(skin->inverse_binds->m); i++)
            if (!isfinite(skin->inverse_binds[joint].m[i]))
                return false;
    return true;
}

static Skin *decode_skin(const Decoder *decoder)
{
    Reader *in = decoder->in;
    const SkinMethod method = (SkinMethod)read_choice(in, SKIN_DUAL_QUATERNION);
    const int joints = read_count(in, sizeof(Mat4));
    const int vertices = read_count(in, 1);
    const int influences = read_count(in, 1);
    const size_t slots = (size_t)vertices * (size_t)influences;
    in->failed |= slots > in->rest.size;
    Skin *skin = intact(decoder) ? skin_new(joints, vertices, influences, decoder->error) : NULL;
    if (!skin)
        return NULL;
    skin->method = method;
    reader_read(in, skin->bones, (size_t)joints * sizeof(int32_t));
    reader_read(in, skin->inverse_binds, (size_t)joints * sizeof(Mat4));
    reader_read(in, skin->joints, slots * sizeof(uint16_t));
    reader_read(in, skin->weights, slots * sizeof(float));
    in->failed |= !skin_is_sound(skin, slots);
    if (intact(decoder))
        return skin;
    skin_release(skin);
    return NULL;
}

static bool encode_rig(const Rig *rig, const AssetLinks *links, Buffer *out, Error *error)
{
    buffer_write_u32(out, (uint32_t)rig->bone_count);
    for (int i = 0; i < rig->bone_count; i++) {
        buffer_write_text(out, rig->bones[i].name);
        buffer_write_u32(out, (uint32_t)rig->bones[i].parent);
        buffer_write(out, &rig->bones[i].rest, sizeof(Trs));
    }
    buffer_write_u32(out, (uint32_t)rig->part_count);
    for (int i = 0; i < rig->part_count; i++) {
        buffer_write_u32(out, (uint32_t)rig->parts[i].bone);
        if (!links->write(links->context, ASSET_MESH, rig->parts[i].mesh, out, error) ||
            !links->write(links->context, ASSET_SKIN, rig->parts[i].skin, out, error))
            return false;
    }
    return true;
}

static bool decode_bone(const Decoder *decoder, Rig *rig)
{
    const char *name = reader_text(decoder->in);
    const int parent = (int32_t)reader_u32(decoder->in);
    Trs rest;
    reader_read(decoder->in, &rest, sizeof rest);
    decoder->in->failed |= parent < NO_BONE || parent >= rig->bone_count;
    return intact(decoder) && rig_add_bone(rig, name, parent, rest, decoder->error);
}

static bool decode_part(const Decoder *decoder, Rig *rig)
{
    const int bone = (int32_t)reader_u32(decoder->in);
    void *mesh = NULL, *skin = NULL;
    decoder->in->failed |= bone < NO_BONE || bone >= rig->bone_count;
    const bool ok = read_link(decoder, ASSET_MESH, &mesh) && read_link(decoder, ASSET_SKIN, &skin) &&
                    (mesh || malformed(decoder)) && rig_add_part(rig, mesh, skin, bone, decoder->error);
    mesh_release(mesh);
    skin_release(skin);
    return ok;
}

static Rig *decode_rig(const Decoder *decoder)
{
    Rig *rig = rig_new(decoder->error);
    bool ok = rig;
    for (int left = read_count(decoder->in, sizeof(Trs)); ok && left > 0; left--)
        ok = decode_bone(decoder, rig);
    for (int left = read_count(decoder->in, sizeof(int32_t)); ok && left > 0; left--)
        ok = decode_part(decoder, rig);
    if (ok && intact(decoder))
        return rig;
    rig_release(rig);
    return NULL;
}

bool asset_encode(AssetType type, const void *asset, const AssetLinks *links, Buffer *out, Error *error)
{
    bool ok = true;
    const bool has_fields = fields_any_set(asset_fields(type), asset);
    buffer_write_u8(out, (uint8_t)(type | (has_fields ? HAS_FIELDS : 0)));
    if (type == ASSET_TEXTURE)
        encode_texture(asset, out);
    else if (type == ASSET_MESH)
        ok = encode_mesh(asset, links, out, error);
    else if (type == ASSET_SKIN)
        encode_skin(asset, out);
    else
        ok = encode_rig(asset, links, out, error);
    return ok && (!has_fields || fields_encode(asset_fields(type), asset, links, out, error)) &&
           buffer_check(out, error);
}

static void *decode_fixed_fields(const Decoder *decoder, AssetType type)
{
    switch (type) {
    case ASSET_TEXTURE:
        return decode_texture(decoder);
    case ASSET_MESH:
        return decode_mesh(decoder);
    case ASSET_SKIN:
        return decode_skin(decoder);
    default:
        return decode_rig(decoder);
    }
}

void *asset_decode(AssetType type, Reader *in, const AssetLinks *links, Error *error)
{
    const Decoder decoder = {in, links, error};
    const int first = reader_u8(in);
    in->failed |= (first & ~HAS_FIELDS) != (int)type;
    void *asset = intact(&decoder) ? decode_fixed_fields(&decoder, type) : NULL;
    if (asset && (!(first & HAS_FIELDS) || fields_decode(asset_fields(type), asset, in, links, error)) &&
        (type != ASSET_MESH || mesh_validate(asset, error)))
        return asset;
    asset_release(type, asset);
    return NULL;
}
