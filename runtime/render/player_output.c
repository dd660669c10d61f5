/* The web player: embed/player.html, with its scripts and the deflated reel put in the place of its {{marks}}. */
#include "core/embedded.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/text.h"
#include "render/outputs.h"
#include "render/reel.h"

#include <string.h>
#include <zlib.h>

/* Browsers refuse much longer strings than this makes. */
enum { LARGEST_REEL = 300 << 20, DEFLATE_LEVEL = 6 };

static const char *const scripts[] = {
    "runtime/render/embed/player_data.js",
    "runtime/render/embed/player_webgl.js",
    "runtime/render/embed/player_canvas.js",
    "runtime/render/embed/player.js",
};

static void write_base64(Buffer *out, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < size; i += 3) {
        const size_t taken = size - i < 3 ? size - i : 3;
        uint32_t group = 0;
        for (size_t byte = 0; byte < taken; byte++)
            group |= (uint32_t)bytes[i + byte] << (16 - 8 * byte);
        for (size_t digit = 0; digit < 4; digit++)
            buffer_write_u8(out, (uint8_t)(digit <= taken ? digits[group >> (18 - 6 * digit) & 63] : '='));
    }
}

static void write_list(Buffer *out, const char *before, const Buffer *items_with_commas)
{
    buffer_print(out, "%s[", before);
    buffer_write(out, items_with_commas->data, items_with_commas->size - (items_with_commas->size > 0));
    buffer_print(out, "]");
}

/* The size of the blobs, the blobs, then the JSON; deflated. */
static bool write_reel(Buffer *out, const Reel *reel, Error *error)
{
    Buffer plain = {0};
    buffer_write_u32(&plain, (uint32_t)reel->blobs.bytes.size);
    buffer_write(&plain, reel->blobs.bytes.data, reel->blobs.bytes.size);
    write_list(&plain, "{\"blobs\":", &reel->blobs.index);
    write_list(&plain, ",\"frames\":", &reel->frames);
    buffer_print(&plain, "}");
    uLongf size = compressBound(plain.size);
    uint8_t *deflated = buffer_check(&plain, error) ? NEW(uint8_t, size, error) : NULL;
    const bool done = deflated && (compress2(deflated, &size, plain.data, plain.size, DEFLATE_LEVEL) == Z_OK ||
                                   error_set(error, "no memory to deflate the frames"));
    if (done)
        write_base64(out, deflated, size);
    free(deflated);
    buffer_free(&plain);
    return done;
}

static void write_summary(Buffer *out, const Studio *studio, const Reel *reel)
{
    char fps[NUMBER_TEXT_SIZE];
    buffer_print(out, "{\"fps\":%s,\"width\":%d,\"height\":%d,\"objects\":[%s]}",
                 text_from_double(fps, studio->footage.fps), studio->framing.size.width, studio->framing.size.height,
                 buffer_text(&reel->objects));
}

static bool write_page(Buffer *out, const Studio *studio, const Reel *reel, Error *error)
{
    const char *rest = embedded_find("runtime/render/embed/player.html")->text;
    for (const char *mark; (mark = strstr(rest, "{{")); rest = strstr(mark, "}}") + 2) {
        buffer_write(out, rest, (size_t)(mark - rest));
        if (text_starts_with(mark, "{{title}}"))
            text_write_xml(out, studio->reader ? bake_info(studio->reader)->header.name : "frame");
        if (text_starts_with(mark, "{{summary}}"))
            write_summary(out, studio, reel);
        if (text_starts_with(mark, "{{reel}}") && !write_reel(out, reel, error))
            return false;
        for (int i = 0; text_starts_with(mark, "{{scripts}}") && i < COUNT_OF(scripts); i++)
            buffer_print(out, "%s\n", embedded_find(scripts[i])->text);
    }
    buffer_print(out, "%s", rest);
    return buffer_check(out, error);
}

static bool record(Reel *reel, Studio *studio, const char *path, Error *error)
{
    studio->scene.poser.skip_normals = true;
    for (int number = studio->range.first; number <= studio->range.last; number++) {
        if (!studio_stage(studio, number, error) || !reel_add(reel, studio, error))
            return false;
        if (reel->frames.size + reel->blobs.bytes.size > LARGEST_REEL)
            return error_set(
                error, "%s: by frame %d the player holds over %d MB, more than browsers take; render fewer frames",
                path, number, LARGEST_REEL >> 20);
        studio_progress(studio, number);
    }
    return true;
}

bool player_output(Studio *studio, const char *path, Error *error)
{
    Reel reel = {0};
    Buffer page = {0};
    const bool done = studio_open(studio, studio_size(studio), error) && record(&reel, studio, path, error) &&
                      write_page(&page, studio, &reel, error) && file_write(path, buffer_bytes(&page), error);
    reel_free(&reel);
    buffer_free(&page);
    return done;
}
