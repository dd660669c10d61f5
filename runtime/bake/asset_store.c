/* The writer asks the store what it has, and the reader keeps only what is in use, so neither's memory grows with
 * assets that come and go. */
#include "bake/asset_store.h"

#include "core/memory.h"

static bool store_and_write(void *context, AssetType type, void *asset, Buffer *out, Error *error)
{
    AssetStore *store = context;
    Hash hash = {0};
    bool found = true;
    if (asset && !(asset_hash(type, asset, &hash, error) && store->has(store->context, hash, &found, error)))
        return false;
    buffer_write(out, &hash, sizeof hash);
    if (found)
        return true;
    const AssetLinks links = asset_storing_links(store);
    Buffer bytes = {0};
    bool ok = (type != ASSET_MESH || mesh_validate(asset, error)) && asset_encode(type, asset, &links, &bytes, error);
    if (ok && !hash_equal(hash, hash_bytes(bytes.data, bytes.size)))
        ok = error_set(error, "an asset was changed while it was shared; this is a fault in the runtime");
    ok = ok && store->put(store->context, hash, buffer_bytes(&bytes), error);
    buffer_free(&bytes);
    return ok;
}

AssetLinks asset_storing_links(AssetStore *store)
{
    return (AssetLinks){.write = store_and_write, .context = store};
}

typedef struct CachedAsset {
    char key[HASH_TEXT_SIZE];
    AssetType type;
    void *asset;
} CachedAsset;

static void free_entry(CachedAsset *entry)
{
    if (entry)
        asset_release(entry->type, entry->asset);
    free(entry);
}

static void *fetch(AssetCache *cache, AssetType type, Hash hash, Error *error)
{
    const AssetLinks links = asset_cache_links(cache);
    Buffer bytes = {0};
    void *asset = NULL;
    if (cache->store.get(cache->store.context, hash, &bytes, error)) {
        Reader in = {.rest = buffer_bytes(&bytes)};
        asset = asset_decode(type, &in, &links, error);
    }
    buffer_free(&bytes);
    if (asset)
        *asset_kept_hash(type, asset) = hash;
    return asset;
}

static CachedAsset *load(AssetCache *cache, AssetType type, Hash hash, Error *error)
{
    CachedAsset *entry = NEW(CachedAsset, 1, error);
    if (!entry)
        return NULL;
    entry->type = type;
    entry->asset = fetch(cache, type, hash, error);
    if (!entry->asset || !RESERVE(cache->entries, cache->capacity, cache->count + 1, error) ||
        !names_set(&cache->index, hash_text(entry->key, hash), cache->count, error)) {
        free_entry(entry);
        return NULL;
    }
    cache->entries[cache->count++] = entry;
    cache->has_grown = true;
    return entry;
}

static bool read_and_load(void *context, AssetType type, Reader *in, void **asset, Error *error)
{
    AssetCache *cache = context;
    Hash hash;
    reader_read(in, &hash, sizeof hash);
    *asset = NULL;
    if (hash_is_zero(hash))
        return true;
    char key[HASH_TEXT_SIZE];
    const int index = names_find(&cache->index, hash_text(key, hash));
    const CachedAsset *entry = index >= 0 ? cache->entries[index] : load(cache, type, hash, error);
    if (!entry)
        return false;
    if (entry->type != type)
        return error_set(error, "asset %s is of the wrong type", key);
    asset_retain(entry->asset);
    *asset = entry->asset;
    return true;
}

AssetLinks asset_cache_links(AssetCache *cache)
{
    return (AssetLinks){.read = read_and_load, .context = cache};
}

void asset_cache_trim(AssetCache *cache)
{
    if (!cache->has_grown)
        return;
    cache->has_grown = false;
    /* Backwards, so that a rig has let go of its meshes by the time that they are looked at. */
    for (int i = cache->count - 1; i >= 0; i--)
        if (asset_references(cache->entries[i]->asset) == 1) {
            free_entry(cache->entries[i]);
            cache->entries[i] = NULL;
        }
    names_clear(&cache->index);
    const int count = cache->count;
    cache->count = 0;
    for (int i = 0; i < count; i++) {
        Error unused; /* the table has kept its room */
        if (!cache->entries[i])
            continue;
        names_set(&cache->index, cache->entries[i]->key, cache->count, &unused);
        cache->entries[cache->count++] = cache->entries[i];
    }
}

void asset_cache_free(AssetCache *cache)
{
    for (int i = 0; i < cache->count; i++)
        free_entry(cache->entries[i]);
    free(cache->entries);
    names_free(&cache->index);
    *cache = (AssetCache){0};
}
