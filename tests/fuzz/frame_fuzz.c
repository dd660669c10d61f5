/* Frames and assets as the decoder gets them once their checksums have matched. The input is a series of entries, each
 * a hash, a u32 size and that many bytes. One whose hash is zero is a frame; any other is the asset of that name,
 * whatever its bytes. */
#include "bake/frame_codec.h"
#include "bake/labels.h"
#include "bake/object_diff.h"
#include "bake/reader.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool next_entry(Reader *in, Hash *hash, Bytes *bytes)
{
    reader_read(in, hash, sizeof *hash);
    bytes->size = reader_u32(in);
    bytes->data = reader_take(in, bytes->size, 1);
    return !in->failed;
}

static bool get_asset(void *context, Hash wanted, Buffer *out, Error *error)
{
    Reader in = {.rest = *(const Bytes *)context};
    Hash hash;
    Bytes bytes;
    while (next_entry(&in, &hash, &bytes))
        if (hash_equal(hash, wanted)) {
            buffer_clear(out);
            buffer_write(out, bytes.data, bytes.size);
            return true;
        }
    return error_set(error, "no such asset");
}

static bool has_every_asset(void *context, Hash hash, bool *found, Error *error)
{
    (void)context, (void)hash, (void)error;
    *found = true;
    return true;
}

/* What has been read can be indexed as frame.h promises, and written again. */
static void use_frame(const Frame *frame, FrameEncoder *encoder)
{
    Error error;
    Buffer bytes = {0};
    Hash digest;
    for (int i = 0; i < frame->channel_count; i++) {
        const char *name;
        if (frame->channels[i].item_count > 0)
            item_label(frame, &frame->channels[i], frame->channels[i].item_count - 1, &name);
    }
    for (int i = 1; i < frame->object_count; i++)
        object_mismatch(&frame->objects[i - 1], &frame->objects[i], 0);
    if (!frame_encoder_take(encoder, frame, &error) || !frame_encoder_finish(encoder, &bytes, &digest, &error))
        abort();
    buffer_free(&bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Bytes input = {data, size}, bytes;
    Reader in = {.rest = input};
    FrameDecoder decoder = {.assets.store = {.get = get_asset, .context = &input}};
    FrameEncoder encoder = {.store.has = has_every_asset};
    Frame frame = {0};
    Error error;
    for (Hash hash; next_entry(&in, &hash, &bytes);)
        if (hash_is_zero(hash) && frame_decode(&decoder, bytes, &error) &&
            frame_decoder_fill(&decoder, 0, &frame, &hash, &error))
            use_frame(&frame, &encoder);
    frame_free(&frame);
    frame_encoder_free(&encoder);
    frame_decoder_free(&decoder);
    return 0;
}
