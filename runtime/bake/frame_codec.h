/* Frames to bytes and back, knowing nothing of where the bytes are kept. A key frame stands alone; any other is
 * predicted from the frame before, which has the same layout. */
#pragma once

#include "bake/asset_store.h"
#include "bake/block.h"
#include "bake/layout.h"
#include "bake/residual.h"

/* At least one frame in this many is a key frame, which bounds the work of reading any. */
enum { KEY_FRAME_INTERVAL = 16 };

/* The hash of a frame's number, time, layout and values. */
bool frame_digest(const Frame *frame, Hash *digest, Error *error);

/* Working memory, kept from frame to frame. */
typedef struct CodecScratch {
    Packer packer;
    Buffer extras, predictors, residuals, planes[PLANE_COUNT];
} CodecScratch;

/* Zero one and set its store. */
typedef struct FrameEncoder {
    AssetStore store;
    int threads; /* the most to use; 0 counts as 1 */
    /* Optional. Other work, which one thread does while the rest compress a large frame. It may use the store. */
    void (*meanwhile)(void *context);
    void *context;
    Hash layout_hash; /* of the last frame; zero where the next must be a key frame */
    int since_key;
    Buffer layout, values, last_values, spare;
    /* The rest of the frame that was taken. */
    int number;
    double time;
    Hash taken_layout;
    Buffer shapes, extras;
    Packer plane_packers[PLANE_COUNT];
    CodecScratch scratch;
} FrameEncoder;

/* Copies what it needs of the frame, and puts its assets in the store. Finishing, which is most of the work, appends it
 * to `out`. After a failure of either, the next frame is a key frame. */
bool frame_encoder_take(FrameEncoder *encoder, const Frame *frame, Error *error);
bool frame_encoder_finish(FrameEncoder *encoder, Buffer *out, Hash *digest, Error *error);
void frame_encoder_free(FrameEncoder *encoder);

/* Zero one and set the store of its assets. */
typedef struct FrameDecoder {
    AssetCache assets;
    bool has_frame;
    double time;
    int since_key;
    FrameLayout layout;
    Hash validated_layout;
    Buffer values;
    CodecScratch scratch;
} FrameDecoder;

/* How many frames before this one its key frame is: less than KEY_FRAME_INTERVAL, whatever the bytes. */
int frame_bytes_since_key(Bytes bytes);

/* Decodes a key frame, or the frame after the last one decoded. */
bool frame_decode(FrameDecoder *decoder, Bytes bytes, Error *error);

/* Refills `frame` with the last one decoded. */
bool frame_decoder_fill(FrameDecoder *decoder, int number, Frame *frame, Hash *digest, Error *error);
void frame_decoder_free(FrameDecoder *decoder);
