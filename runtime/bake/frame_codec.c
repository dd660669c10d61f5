/* All of a frame's channels are compressed together, so that thousands of small ones cost what one large one does. */
#include "bake/frame_codec.h"

#include <string.h>

enum {
    WORD = sizeof(uint32_t),
    LEAST_SHARED_PLANE = 65536, /* bytes: a smaller one is compressed before another thread has woken */
};

static void free_scratch(CodecScratch *scratch)
{
    packer_free(&scratch->packer);
    buffer_free(&scratch->extras);
    buffer_free(&scratch->predictors);
    buffer_free(&scratch->residuals);
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        buffer_free(&scratch->planes[plane]);
}

/* Gives a buffer this size, keeping its contents only if that is the size that it has. */
static bool resize(Buffer *buffer, size_t size, Error *error)
{
    if (buffer->size != size || buffer->failed) {
        buffer_clear(buffer);
        buffer_extend(buffer, size);
    }
    return buffer_check(buffer, error);
}

static uint32_t *words_of(const Buffer *buffer)
{
    return (uint32_t *)(void *)buffer->data;
}

static size_t item_words(const Channel *channel)
{
    return (size_t)channel->component_count * channel_type_size(channel->type) / WORD;
}

static Hash digest_of(int32_t number, double time, Hash layout, Hash values)
{
    const Hash hashes[] = {layout, values};
    uint8_t bytes[sizeof number + sizeof time + sizeof hashes];
    memcpy(bytes, &number, sizeof number);
    memcpy(bytes + sizeof number, &time, sizeof time);
    memcpy(bytes + sizeof number + sizeof time, hashes, sizeof hashes);
    return hash_bytes(bytes, sizeof bytes);
}

static bool gather_values(const Frame *frame, Buffer *values, Error *error)
{
    buffer_clear(values);
    for (int i = 0; i < frame->channel_count; i++)
        buffer_write(values, frame->channels[i].values, channel_size(&frame->channels[i]));
    return buffer_check(values, error);
}

bool frame_digest(const Frame *frame, Hash *digest, Error *error)
{
    Buffer layout = {0}, values = {0};
    const bool ok =
        frame_layout_encode(frame, &asset_hash_links, &layout, error) && gather_values(frame, &values, error);
    if (ok)
        *digest = digest_of(frame->number, frame->time, hash_bytes(layout.data, layout.size),
                            hash_bytes(values.data, values.size));
    buffer_free(&layout);
    buffer_free(&values);
    return ok;
}

static bool store_layout(FrameEncoder *encoder, const Frame *frame, Hash hash, Error *error)
{
    AssetStore *store = &encoder->store;
    const AssetLinks links = asset_storing_links(store);
    bool found;
    if (!store->has(store->context, hash, &found, error))
        return false;
    return found ||
           (frame_validate_layout(frame, error) && frame_layout_encode(frame, &links, &encoder->layout, error) &&
            store->put(store->context, hash, buffer_bytes(&encoder->layout), error));
}

/* What the digest leaves out. */
static bool encode_extras(FrameEncoder *encoder, const Frame *frame, Buffer *out, Error *error)
{
    const AssetLinks links = asset_storing_links(&encoder->store);
    Buffer *extras = &encoder->scratch.extras;
    buffer_clear(extras);
    buffer_write_u8(extras, frame->has_floor);
    if (frame->has_floor)
        buffer_write_f64(extras, frame->floor);
    buffer_write_u32(extras, (uint32_t)frame->drawn_mesh_count);
    for (int i = 0; i < frame->drawn_mesh_count; i++)
        if (!links.write(links.context, ASSET_MESH, frame->drawn_meshes[i], extras, error))
            return false;
    buffer_write_u32(extras, (uint32_t)frame->drawing.size);
    buffer_write(extras, frame->drawing.data, frame->drawing.size);
    buffer_write(extras, frame->script_data.data, frame->script_data.size);
    return buffer_check(&frame->drawing, error) && buffer_check(&frame->script_data, error) &&
           buffer_check(extras, error) && block_write(&encoder->scratch.packer, buffer_bytes(extras), out, error);
}

typedef struct ChannelShape {
    size_t count, width; /* in words: of all of it, and of an item */
} ChannelShape;

static bool note_shapes(FrameEncoder *encoder, const Frame *frame, Error *error)
{
    buffer_clear(&encoder->shapes);
    for (int i = 0; i < frame->channel_count; i++) {
        const ChannelShape shape = {channel_size(&frame->channels[i]) / WORD, item_words(&frame->channels[i])};
        buffer_write(&encoder->shapes, &shape, sizeof shape);
    }
    return buffer_check(&encoder->shapes, error);
}

static void predict_channels(FrameEncoder *encoder)
{
    CodecScratch *scratch = &encoder->scratch;
    const ChannelShape *shapes = (const ChannelShape *)(const void *)encoder->shapes.data;
    size_t offset = 0;
    for (size_t i = 0; i < scratch->predictors.size; i++) {
        scratch->predictors.data[i] = 0;
        if (shapes[i].count == 0)
            continue;
        const Words words = {
            .now = words_of(&encoder->values) + offset,
            .before = encoder->since_key > 0 ? words_of(&encoder->last_values) + offset : NULL,
            .count = shapes[i].count,
            .width = shapes[i].width,
        };
        const int predictor = residual_choose(&words);
        residual_encode(&words, predictor, words_of(&scratch->residuals) + offset, words_of(&encoder->spare));
        scratch->predictors.data[i] = (uint8_t)predictor;
        offset += words.count;
    }
}

/* The planes reuse `spare`, which prediction has finished with and which has just their size. */
static Bytes plane_of(const FrameEncoder *encoder, int plane)
{
    const size_t size = encoder->values.size / WORD;
    return (Bytes){size > 0 ? encoder->spare.data + (size_t)plane * size : NULL, size};
}

static void fill_planes(FrameEncoder *encoder)
{
    uint8_t *planes[PLANE_COUNT];
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        planes[plane] = (uint8_t *)plane_of(encoder, plane).data;
    predict_channels(encoder);
    residual_split(words_of(&encoder->scratch.residuals), encoder->values.size / WORD, planes);
}

/* Gives the same bytes as doing it all in turn. The lowest plane is last, since it is mostly noise, which the
 * compressor soon skips. */
static bool encode_values_together(FrameEncoder *encoder, Buffer *out, Hash *hash, Error *error)
{
    Buffer *blocks = encoder->scratch.planes;
    Error errors[PLANE_COUNT];
    bool written[PLANE_COUNT];
#pragma omp parallel num_threads(encoder->threads)
    {
#pragma omp master
        {
            *hash = hash_bytes(encoder->values.data, encoder->values.size);
            if (encoder->meanwhile)
                encoder->meanwhile(encoder->context);
        }
#pragma omp single nowait
        {
            fill_planes(encoder);
            for (int turn = 1; turn <= PLANE_COUNT; turn++) {
                const int plane = turn % PLANE_COUNT;
                buffer_clear(&blocks[plane]);
#pragma omp task
                written[plane] = block_write_plane(&encoder->plane_packers[plane], plane_of(encoder, plane),
                                                   &blocks[plane], &errors[plane]);
            }
        }
    }
    if (!block_write(&encoder->scratch.packer, buffer_bytes(&encoder->scratch.predictors), out, error))
        return false;
    for (int plane = 0; plane < PLANE_COUNT; plane++) {
        if (!written[plane]) {
            *error = errors[plane];
            return false;
        }
        buffer_write(out, blocks[plane].data, blocks[plane].size);
    }
    return buffer_check(out, error);
}

/* `hash` gets that of the values. */
static bool encode_values(FrameEncoder *encoder, Buffer *out, Hash *hash, Error *error)
{
    CodecScratch *scratch = &encoder->scratch;
    const size_t size = encoder->values.size;
    if (!resize(&scratch->predictors, encoder->shapes.size / sizeof(ChannelShape), error) ||
        !resize(&scratch->residuals, size, error) || !resize(&encoder->spare, size, error))
        return false;
    if (encoder->threads > 1 && size / WORD >= LEAST_SHARED_PLANE)
        return encode_values_together(encoder, out, hash, error);
    *hash = hash_bytes(encoder->values.data, size);
    fill_planes(encoder);
    if (!block_write(&scratch->packer, buffer_bytes(&scratch->predictors), out, error))
        return false;
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        if (!block_write_plane(&scratch->packer, plane_of(encoder, plane), out, error))
            return false;
    return true;
}

bool frame_encoder_take(FrameEncoder *encoder, const Frame *frame, Error *error)
{
    const Hash last_layout = encoder->layout_hash;
    encoder->layout_hash = (Hash){0};
    if (!frame_layout_encode(frame, &asset_hash_links, &encoder->layout, error))
        return false;
    const Hash layout = hash_bytes(encoder->layout.data, encoder->layout.size);
    const bool same_layout = hash_equal(layout, last_layout);
    if (!same_layout && !store_layout(encoder, frame, layout, error))
        return false;
    encoder->since_key = same_layout ? (encoder->since_key + 1) % KEY_FRAME_INTERVAL : 0;

    const Buffer older = encoder->last_values;
    encoder->last_values = encoder->values;
    encoder->values = older;
    encoder->number = frame->number;
    encoder->time = frame->time;
    encoder->taken_layout = layout;
    buffer_clear(&encoder->extras);
    return frame_validate_values(frame, error) && gather_values(frame, &encoder->values, error) &&
           note_shapes(encoder, frame, error) && encode_extras(encoder, frame, &encoder->extras, error);
}

bool frame_encoder_finish(FrameEncoder *encoder, Buffer *out, Hash *digest, Error *error)
{
    const Hash layout = encoder->taken_layout;
    buffer_write_u8(out, (uint8_t)encoder->since_key);
    buffer_write_f64(out, encoder->time);
    buffer_write(out, &layout, sizeof layout);
    Hash values;
    if (!encode_values(encoder, out, &values, error))
        return false;
    buffer_write(out, encoder->extras.data, encoder->extras.size);
    if (!buffer_check(out, error))
        return false;
    *digest = digest_of(encoder->number, encoder->time, layout, values);
    encoder->layout_hash = layout;
    return true;
}

void frame_encoder_free(FrameEncoder *encoder)
{
    buffer_free(&encoder->layout);
    buffer_free(&encoder->values);
    buffer_free(&encoder->last_values);
    buffer_free(&encoder->spare);
    buffer_free(&encoder->shapes);
    buffer_free(&encoder->extras);
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        packer_free(&encoder->plane_packers[plane]);
    free_scratch(&encoder->scratch);
    *encoder = (FrameEncoder){0};
}

static bool malformed(Error *error)
{
    return error_set(error, "its bytes are malformed");
}

int frame_bytes_since_key(Bytes bytes)
{
    return bytes.size > 0 ? bytes.data[0] % KEY_FRAME_INTERVAL : 0;
}

static bool read_residuals(CodecScratch *scratch, Reader *in, size_t size, Error *error)
{
    uint8_t *planes[PLANE_COUNT];
    for (int plane = 0; plane < PLANE_COUNT; plane++) {
        if (!block_read(&scratch->packer, in, &scratch->planes[plane], error))
            return false;
        if (scratch->planes[plane].size != size / WORD)
            return malformed(error);
        planes[plane] = scratch->planes[plane].data;
    }
    if (!resize(&scratch->residuals, size, error))
        return false;
    residual_join(planes, size / WORD, words_of(&scratch->residuals));
    return true;
}

static bool decode_values(FrameDecoder *decoder, Reader *in, Error *error)
{
    const FrameLayout *layout = &decoder->layout;
    CodecScratch *scratch = &decoder->scratch;
    if (!block_read(&scratch->packer, in, &scratch->predictors, error) ||
        !read_residuals(scratch, in, layout->values_size, error) ||
        !resize(&decoder->values, layout->values_size, error))
        return false;
    if (scratch->predictors.size != (size_t)layout->channel_count)
        return malformed(error);
    size_t offset = 0;
    for (int i = 0; i < layout->channel_count; i++) {
        const size_t count = channel_size(&layout->channels[i]) / WORD;
        const int predictor = scratch->predictors.data[i];
        if (predictor >= PREDICTOR_COUNT || (decoder->since_key == 0 && (predictor & PREDICT_FROM_LAST_FRAME)))
            return malformed(error);
        if (count > 0)
            residual_decode(words_of(&decoder->values) + offset, words_of(&scratch->residuals) + offset, count,
                            item_words(&layout->channels[i]), predictor);
        offset += count;
    }
    return true;
}

bool frame_decode(FrameDecoder *decoder, Bytes bytes, Error *error)
{
    Reader in = {.rest = bytes};
    const int since_key = reader_u8(&in);
    const double time = reader_f64(&in);
    Hash layout;
    reader_read(&in, &layout, sizeof layout);
    const bool follows =
        decoder->has_frame && since_key == decoder->since_key + 1 && hash_equal(layout, decoder->layout.hash);
    decoder->has_frame = false;
    if (in.failed || !isfinite(time) || since_key >= KEY_FRAME_INTERVAL || (since_key > 0 && !follows))
        return malformed(error);
    const AssetLinks links = asset_cache_links(&decoder->assets);
    decoder->time = time;
    decoder->since_key = since_key;
    decoder->has_frame = frame_layout_load(&decoder->layout, layout, &decoder->assets.store, &links, error) &&
                         decode_values(decoder, &in, error) &&
                         block_read(&decoder->scratch.packer, &in, &decoder->scratch.extras, error);
    return decoder->has_frame;
}

static bool decode_drawn_mesh(FrameDecoder *decoder, Reader *in, Frame *frame, Error *error)
{
    const AssetLinks links = asset_cache_links(&decoder->assets);
    void *mesh = NULL;
    int index;
    const bool ok = links.read(links.context, ASSET_MESH, in, &mesh, error) && (mesh || malformed(error)) &&
                    frame_add_drawn_mesh(frame, mesh, &index, error);
    mesh_release(mesh);
    return ok;
}

static bool decode_extras(FrameDecoder *decoder, Frame *frame, Error *error)
{
    Reader in = {.rest = buffer_bytes(&decoder->scratch.extras)};
    frame->has_floor = reader_u8(&in);
    frame->floor = frame->has_floor ? reader_f64(&in) : 0;
    for (uint32_t left = reader_u32(&in); left > 0; left--)
        if (!decode_drawn_mesh(decoder, &in, frame, error))
            return false;
    const size_t drawing_size = reader_u32(&in);
    const void *drawing = reader_take(&in, drawing_size, 1);
    if (in.failed || !isfinite(frame->floor))
        return malformed(error);
    buffer_write(&frame->drawing, drawing, drawing_size);
    buffer_write(&frame->script_data, in.rest.data, in.rest.size);
    return buffer_check(&frame->drawing, error) && buffer_check(&frame->script_data, error);
}

bool frame_decoder_fill(FrameDecoder *decoder, int number, Frame *frame, Hash *digest, Error *error)
{
    frame_clear(frame);
    frame->number = number;
    frame->time = decoder->time;
    if (!frame_layout_fill(&decoder->layout, decoder->values.data, frame, error) ||
        !(hash_equal(decoder->validated_layout, decoder->layout.hash) || frame_validate_layout(frame, error)) ||
        !frame_validate_values(frame, error) || !decode_extras(decoder, frame, error))
        return false;
    decoder->validated_layout = decoder->layout.hash;
    asset_cache_trim(&decoder->assets);
    *digest =
        digest_of(number, decoder->time, decoder->layout.hash, hash_bytes(decoder->values.data, decoder->values.size));
    return true;
}

void frame_decoder_free(FrameDecoder *decoder)
{
    frame_layout_free(&decoder->layout);
    asset_cache_free(&decoder->assets);
    buffer_free(&decoder->values);
    free_scratch(&decoder->scratch);
    *decoder = (FrameDecoder){0};
}
