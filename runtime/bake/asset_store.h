/* Assets on their way into and out of a place that keeps bytes under their hash. */
#pragma once

#include "bake/assets.h"

typedef struct AssetStore {
    bool (*has)(void *context, Hash hash, bool *found, Error *error);
    bool (*put)(void *context, Hash hash, Bytes bytes, Error *error);
    bool (*get)(void *context, Hash hash, Buffer *bytes, Error *error); /* replaces the buffer's contents */
    void *context;
} AssetStore;

/* Links that write hashes, and put in the store whatever they mention that it lacks. */
AssetLinks asset_storing_links(AssetStore *store);

/* The assets read so far that are still in use, so that each is decoded once and keeps its address.
 * Zero one and set its store. */
typedef struct AssetCache {
    AssetStore store;
    struct CachedAsset **entries; /* each after those that it mentions */
    int count, capacity;
    NameTable index; /* by the text of the hash */
    bool has_grown;  /* since it was last trimmed */
} AssetCache;

/* Links that read hashes. */
AssetLinks asset_cache_links(AssetCache *cache);

/* Lets go of what nothing else holds. */
void asset_cache_trim(AssetCache *cache);
void asset_cache_free(AssetCache *cache);
