/* Each command is a byte for its type and then that type's fields, with no padding. */
#include "bake/drawing.h"

#include <string.h>

static void write_style(Buffer *out, const DrawStyle *style)
{
    buffer_write_u8(out, (uint8_t)style->flags);
    const Color color = style->flags & DRAW_COLORED ? style->color : (Color){0};
    const float numbers[] = {color.red, color.green, color.blue, style->brightness, style->size};
    buffer_write(out, numbers, sizeof numbers);
}

static void write_camera(Buffer *out, const DrawCamera *camera)
{
    const Vec3 from = camera->position, to = camera->target;
    const double numbers[] = {from.x, from.y, from.z, to.x, to.y, to.z, camera->fov};
    buffer_write(out, numbers, sizeof numbers);
    buffer_write_u8(out, camera->orthographic);
}

bool drawing_add(Frame *frame, const DrawCommand *command, Error *error)
{
    Buffer *out = &frame->drawing;
    const DrawType type = command->type;
    buffer_write_u8(out, (uint8_t)type);
    if (type == DRAW_CAMERA)
        write_camera(out, &command->camera);
    else
        write_style(out, &command->style);

    if (type == DRAW_POLYLINE)
        buffer_write_u32(out, (uint32_t)command->point_count);
    if (type == DRAW_POLYLINE || type == DRAW_POINT || type == DRAW_TEXT)
        buffer_write(out, command->points, (size_t)command->point_count * sizeof(Float3));
    if (type == DRAW_OBJECT || type == DRAW_MESH)
        buffer_write_u32(out, (uint32_t)(type == DRAW_MESH ? command->mesh : command->budget));
    if (type == DRAW_TEXT || type == DRAW_OBJECT)
        buffer_write_text(out, command->text);
    return buffer_check(out, error);
}

Float3 drawing_point(const DrawCommand *command, int index)
{
    Float3 point;
    memcpy(&point, (const uint8_t *)command->points + (size_t)index * sizeof point, sizeof point);
    return point;
}

static bool read_up_to(Reader *reader, float most, float *number)
{
    *number = reader_f32(reader);
    return *number >= 0 && *number <= most;
}

static bool read_style(Reader *reader, DrawStyle *style)
{
    style->flags = reader_u8(reader);
    return style->flags <= DRAW_ALL_FLAGS && read_up_to(reader, 1, &style->color.red) &&
           read_up_to(reader, 1, &style->color.green) && read_up_to(reader, 1, &style->color.blue) &&
           read_up_to(reader, 1, &style->brightness) && read_up_to(reader, DRAW_LARGEST_SIZE, &style->size);
}

static bool read_place(Reader *reader, Vec3 *place)
{
    reader_read(reader, place, sizeof *place);
    return vec3_is_finite(*place) || (isnan(place->x) && isnan(place->y) && isnan(place->z));
}

static bool read_camera(Reader *reader, DrawCamera *camera)
{
    if (!read_place(reader, &camera->position) || !read_place(reader, &camera->target))
        return false;
    camera->fov = reader_f64(reader);
    camera->orthographic = reader_u8(reader) != 0;
    return isnan(camera->fov) || (camera->fov >= DRAW_NARROWEST_FOV && camera->fov <= DRAW_WIDEST_FOV);
}

static bool read_points(Reader *reader, uint32_t count, DrawCommand *command)
{
    if (count == 0 || count > INT32_MAX)
        return false;
    command->points = reader_take(reader, count, sizeof(Float3));
    command->point_count = command->points ? (int)count : 0;
    for (int i = 0; i < command->point_count; i++)
        if (!vec3_is_finite(vec3_from_float3(drawing_point(command, i))))
            return false;
    return true;
}

static bool read_fields(const Frame *frame, Reader *reader, DrawCommand *command)
{
    if (command->type != DRAW_CAMERA && !read_style(reader, &command->style))
        return false;
    switch (command->type) {
    case DRAW_CAMERA:
        return read_camera(reader, &command->camera);
    case DRAW_POLYLINE:
        return read_points(reader, reader_u32(reader), command);
    case DRAW_POINT:
        return read_points(reader, 1, command);
    case DRAW_TEXT:
        if (!read_points(reader, 1, command))
            return false;
        command->text = reader_text(reader);
        return true;
    case DRAW_OBJECT:
        command->budget = (int)reader_u32(reader);
        command->text = reader_text(reader);
        return command->budget >= 0 && frame_find_object(frame, command->text);
    case DRAW_MESH:
        command->mesh = (int)reader_u32(reader);
        return command->mesh >= 0 && command->mesh < frame->drawn_mesh_count;
    }
    return false;
}

bool drawing_next(const Frame *frame, Reader *reader, DrawCommand *command, Error *error)
{
    *command = (DrawCommand){.type = (DrawType)reader_u8(reader), .budget = DRAW_NO_BUDGET};
    if (!read_fields(frame, reader, command) || reader->failed)
        return error_set(error, "the drawing of frame %d is malformed", frame->number);
    return true;
}
