/* A model is kept with the log of the files that it came from, and serves again while their contents are the same. */
#include "engine/model_cache.h"

#include "core/memory.h"
#include "formats/model_read.h"

typedef struct CachedModel {
    Model model;
    Mesh *mesh; /* made when first asked for */
    Inputs inputs;
} CachedModel;

struct ModelCache {
    CachedModel **models;
    int model_count, model_capacity;
    NameTable paths;
    Arena arena;
};

static void cached_model_free(CachedModel *cached)
{
    model_free(&cached->model);
    mesh_release(cached->mesh);
    inputs_free(&cached->inputs);
    free(cached);
}

static bool log_inputs(Stage *stage, const CachedModel *cached, Error *error)
{
    if (!stage->inputs)
        return true;
    Buffer encoded = {0};
    inputs_encode(&cached->inputs, &encoded);
    const bool ok = buffer_check(&encoded, error) && inputs_decode(stage->inputs, buffer_bytes(&encoded), error);
    buffer_free(&encoded);
    return ok;
}

/* In place of any that was read from the same path. */
static bool keep(struct ModelCache *cache, const char *path, CachedModel *cached, Error *error)
{
    const int index = names_find(&cache->paths, path);
    if (index >= 0) {
        cached_model_free(cache->models[index]);
        cache->models[index] = cached;
        return true;
    }
    const char *key = arena_copy_text(&cache->arena, path, error);
    if (!key || !RESERVE(cache->models, cache->model_capacity, cache->model_count + 1, error) ||
        !names_set(&cache->paths, key, cache->model_count, error))
        return false;
    cache->models[cache->model_count++] = cached;
    return true;
}

static CachedModel *load(Stage *stage, const char *path, Error *error)
{
    if (!stage->models && !(stage->models = NEW(struct ModelCache, 1, error)))
        return NULL;
    struct ModelCache *cache = stage->models;
    const int index = names_find(&cache->paths, path);
    if (index >= 0 && !inputs_first_changed(&cache->models[index]->inputs, true))
        return log_inputs(stage, cache->models[index], error) ? cache->models[index] : NULL;
    CachedModel *cached = NEW(CachedModel, 1, error);
    if (!cached)
        return NULL;
    const bool read = model_read(path, &cached->model, &cached->inputs, stage->host, error);
    /* A script may catch the failure, and then its run depends on the bad file too. */
    if (log_inputs(stage, cached, error) && read && keep(cache, path, cached, error))
        return cached;
    cached_model_free(cached);
    return NULL;
}

const Model *model_cache_load(Stage *stage, const char *path, Error *error)
{
    const CachedModel *cached = load(stage, path, error);
    return cached ? &cached->model : NULL;
}

Mesh *model_cache_load_mesh(Stage *stage, const char *path, Error *error)
{
    CachedModel *cached = load(stage, path, error);
    if (cached && !cached->mesh && !(cached->mesh = model_rest_mesh(&cached->model, error)))
        error_format_before(error, "%s: ", path);
    return cached ? cached->mesh : NULL;
}

void model_cache_free(struct ModelCache *cache)
{
    if (!cache)
        return;
    for (int i = 0; i < cache->model_count; i++)
        cached_model_free(cache->models[i]);
    free((void *)cache->models);
    names_free(&cache->paths);
    arena_free(&cache->arena);
    free(cache);
}
