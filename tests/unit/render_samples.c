#include "render_samples.h"

#include "core/memory.h"
#include "suite.h"

Mesh *sample_quad(Float3 a, Float3 b, Float3 c, Float3 d)
{
    Error error;
    Mesh *mesh = mesh_new(4, 2, 0, &error);
    ASSERT_OK(mesh);
    memcpy(mesh->positions, (Float3[]){a, b, c, d}, 4 * sizeof(Float3));
    memcpy(mesh->triangles, (uint32_t[]){0, 1, 2, 0, 2, 3}, 6 * sizeof(uint32_t));
    mesh->uvs = memory_copy((Float2[]){{0, 0}, {0, 1}, {1, 1}, {1, 0}}, 4, sizeof(Float2), &error);
    return mesh;
}

FrameObject *sample_object(Frame *frame, const char *name, FrameKind kind, Mesh *mesh)
{
    Error error;
    ASSERT_OK(frame_add_object(frame, &(FrameObject){.name = name, .kind = kind, .mesh = mesh}, &error));
    void *points = frame_add_channel(frame, name, "points", CHANNEL_FLOAT32, mesh->vertex_count, 3, &error);
    ASSERT_OK(points);
    memcpy(points, mesh->positions, (size_t)mesh->vertex_count * sizeof(Float3));
    mesh_release(mesh);
    return &frame->objects[frame->object_count - 1];
}

Material *sample_glow(Mesh *mesh, Float3 color)
{
    Error error;
    mesh->surfaces = NEW(MeshSurface, 1, &error);
    mesh->surface_count = 1;
    *mesh->surfaces = (MeshSurface){0, mesh->triangle_count, material_default()};
    Material *material = &mesh->surfaces->material;
    material->base_color = (Float4){0, 0, 0, 1};
    material->roughness = 1;
    material->emissive = color;
    return material;
}

void sample_tears(Frame *frame, const char *name, const int32_t *ends, int count)
{
    Error error;
    void *torn = frame_add_channel(frame, name, "torn", CHANNEL_INT32, count, 2, &error);
    ASSERT_OK(torn);
    memcpy(torn, ends, 2 * (size_t)count * sizeof *ends);
}

void sample_line(Frame *frame, Float3 from, Float3 to, uint32_t flags, float width)
{
    Error error;
    const DrawStyle style = {flags | DRAW_COLORED, {1, 1, 1}, 1, width};
    const DrawCommand line = {.type = DRAW_POLYLINE, .style = style, .points = (Float3[]){from, to}, .point_count = 2};
    ASSERT_OK(drawing_add(frame, &line, &error));
}
