#include "sim/collision/contact_mesh.h"

#include "core/memory.h"
#include "core/spatial_sort.h"

/* The faces around a vertex that has more are not listed as neighbours, which would cost the square of their number. */
enum { WIDEST_FAN = 24 };

typedef struct Builder {
    ContactMesh *mesh;
    int32_t *corner_faces; /* beside mesh->corners */
    Arena scratch;
} Builder;

static bool sort_faces(Builder *builder, const ContactMeshDefinition *definition, Error *error)
{
    ContactMesh *mesh = builder->mesh;
    Located *order = ARENA_NEW(&builder->scratch, Located, definition->face_count, error);
    if (!order)
        return false;
    for (int i = 0; i < definition->face_count; i++) {
        const int32_t *corners = definition->faces[i];
        if (corners[0] == corners[1] || corners[0] == corners[2])
            continue;
        Vec3 center = {0, 0, 0};
        for (int corner = 0; corner < 3; corner++)
            center = vec3_add_scaled(center, vec3_from_float3(definition->rest[corners[corner]]), 1.0 / 3);
        order[mesh->face_count++] = (Located){.place = float3_from_vec3(center), .index = i};
    }
    spatial_sort(order, mesh->face_count, LANE_COUNT);
    mesh->leaf_count = lanes_needed(mesh->face_count);
    if (!(mesh->faces = ARENA_NEW(&mesh->arena, ContactFace, mesh->face_count, error)))
        return false;
    for (int i = 0; i < mesh->face_count; i++)
        memcpy(mesh->faces[i].corners, definition->faces[order[i].index], sizeof mesh->faces[i].corners);
    return true;
}

static int corner_count(const ContactFace *face)
{
    return face_is_triangle(face) ? 3 : 2;
}

static bool list_corners(Builder *builder, Error *error)
{
    ContactMesh *mesh = builder->mesh;
    int32_t *first = mesh->first_corner = ARENA_NEW(&mesh->arena, int32_t, mesh->vertex_count + 2, error);
    if (!first || !(mesh->corners = ARENA_NEW(&mesh->arena, ContactCorner, 3 * (size_t)mesh->face_count, error)) ||
        !(builder->corner_faces = ARENA_NEW(&builder->scratch, int32_t, 3 * (size_t)mesh->face_count, error)))
        return false;
    /* Counted two places ahead, so that filling leaves each start in its own. */
    for (const ContactFace *face = mesh->faces; face < mesh->faces + mesh->face_count; face++)
        for (int i = 0; i < corner_count(face); i++)
            first[face->corners[i] + 2]++;
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++)
        first[vertex + 2] += first[vertex + 1];
    for (int index = 0; index < mesh->face_count; index++) {
        const int32_t *corners = mesh->faces[index].corners;
        const int count = corner_count(&mesh->faces[index]);
        for (int i = 0; i < count; i++) {
            const int at = first[corners[i] + 1]++;
            mesh->corners[at] = (ContactCorner){corners[(i + 1) % count], corners[(i + count - 1) % count]};
            builder->corner_faces[at] = index;
        }
    }
    return true;
}

/* The edge from `low` to the higher vertex `high`. `edge_to` is by vertex: one more than the last edge made to it. */
static int find_edge(ContactMesh *mesh, int32_t *edge_to, int low, int high, bool *is_new)
{
    *is_new = edge_to[high] == 0 || mesh->edges[edge_to[high] - 1].ends[0] != low;
    if (*is_new) {
        mesh->edges[mesh->edge_count] = (ContactEdge){{low, high}, {NO_FEATURE, NO_FEATURE}, {NO_FEATURE, NO_FEATURE}};
        edge_to[high] = ++mesh->edge_count;
    }
    return edge_to[high] - 1;
}

/* The edges of one face that start at their lower end, `vertex`. */
static void join_face(ContactMesh *mesh, int index, int vertex, int32_t *edge_to, int32_t *balances)
{
    ContactFace *face = &mesh->faces[index];
    for (int i = face_is_triangle(face) ? 0 : 2; i < 3; i++) {
        const int from = face->corners[(i + 1) % 3], to = face->corners[(i + 2) % 3];
        if (int_min(from, to) != vertex)
            continue;
        bool is_new;
        face->edges[i] = find_edge(mesh, edge_to, vertex, int_max(from, to), &is_new);
        face->owns[i] |= is_new ? OWNS_EDGE : 0;
        balances[face->edges[i]] += from < to ? 1 : -1;
        ContactEdge *edge = &mesh->edges[face->edges[i]];
        const int side = edge->faces[0] != NO_FEATURE;
        if (face_is_triangle(face) && edge->faces[side] == NO_FEATURE) {
            edge->faces[side] = index;
            edge->wings[side] = face->corners[i];
        }
    }
}

static bool list_edges(Builder *builder, Error *error)
{
    ContactMesh *mesh = builder->mesh;
    const size_t most = 3 * (size_t)mesh->face_count;
    int32_t *edge_to = ARENA_NEW(&builder->scratch, int32_t, mesh->vertex_count, error);
    int32_t *balances = edge_to ? ARENA_NEW(&builder->scratch, int32_t, most, error) : NULL;
    if (!balances || !(mesh->edges = arena_take(&mesh->arena, most, sizeof *mesh->edges, error)))
        return false;
    for (int i = 0; i < mesh->face_count; i++)
        mesh->faces[i].edges[0] = mesh->faces[i].edges[1] = NO_FEATURE;
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++)
        for (int i = mesh->first_corner[vertex]; i < mesh->first_corner[vertex + 1]; i++)
            join_face(mesh, builder->corner_faces[i], vertex, edge_to, balances);
    mesh->is_closed = true;
    for (int i = 0; i < mesh->edge_count; i++)
        mesh->is_closed = mesh->is_closed && balances[i] == 0;
    return true;
}

static bool is_idle(const ContactMesh *mesh, int face)
{
    return mesh->idle_faces[face / LANE_COUNT] >> face % LANE_COUNT & 1;
}

/* The other triangle beside one of a face's edges, where that could own it; or NO_FEATURE. */
static int heir_to(const ContactMesh *mesh, int face, int edge)
{
    const int32_t *beside = mesh->edges[edge].faces, other = beside[beside[0] == face];
    return other == NO_FEATURE || is_idle(mesh, other) ? NO_FEATURE : other;
}

/* Each face that can gives its edges away. */
static void hand_over_edges(ContactMesh *mesh, int index)
{
    ContactFace *face = &mesh->faces[index];
    for (int i = 0; i < 3; i++)
        if (face->owns[i] && heir_to(mesh, index, face->edges[i]) == NO_FEATURE)
            return;
    for (int i = 0; i < 3; i++) {
        if (!face->owns[i])
            continue;
        ContactFace *heir = &mesh->faces[heir_to(mesh, index, face->edges[i])];
        for (int j = 0; j < 3; j++)
            heir->owns[j] |= heir->edges[j] == face->edges[i] ? OWNS_EDGE : 0;
        face->owns[i] = 0;
    }
    mesh->idle_faces[index / LANE_COUNT] |= 1U << index % LANE_COUNT;
}

/* Two faces that own nothing need no test, so as many as can are made so. */
static bool settle_owners(Builder *builder, Error *error)
{
    ContactMesh *mesh = builder->mesh;
    bool *is_owned = ARENA_NEW(&builder->scratch, bool, mesh->vertex_count, error);
    if (!is_owned || !(mesh->idle_faces = ARENA_NEW(&mesh->arena, uint8_t, mesh->leaf_count, error)))
        return false;
    for (int index = 0; index < mesh->face_count; index++)
        hand_over_edges(mesh, index);
    for (int index = 0; index < mesh->face_count; index++) {
        ContactFace *face = &mesh->faces[index];
        for (int i = 0; i < corner_count(face) && !is_idle(mesh, index); i++) {
            face->owns[i] |= is_owned[face->corners[i]] ? 0 : OWNS_CORNER;
            is_owned[face->corners[i]] = true;
        }
    }
    return true;
}

/* Spare lanes repeat the last face. */
static bool list_tags(ContactMesh *mesh, Error *error)
{
    if (!(mesh->tags = arena_take(&mesh->arena, (size_t)mesh->leaf_count, sizeof *mesh->tags, error)))
        return false;
    for (int index = 0; index < mesh->leaf_count * LANE_COUNT; index++) {
        const ContactFace *face = &mesh->faces[int_min(index, mesh->face_count - 1)];
        for (int i = 0; i < 3; i++)
            mesh->tags[index / LANE_COUNT][i][index % LANE_COUNT] = face->corners[i] << TAG_BITS | face->owns[i];
    }
    return true;
}

static int fan_end(const ContactMesh *mesh, int vertex)
{
    const int first = mesh->first_corner[vertex], end = mesh->first_corner[vertex + 1];
    return end - first > WIDEST_FAN ? first : end;
}

typedef struct NeighborList {
    LeafNeighbors *items;
    int count, capacity;
    int32_t *places; /* by leaf: where it last was in the list */
} NeighborList;

/* Notes the faces at a vertex as neighbours of `face`. */
static bool note_fan(const Builder *builder, NeighborList *list, int face, int vertex, Error *error)
{
    const ContactMesh *mesh = builder->mesh;
    const int own = face / LANE_COUNT;
    for (int i = mesh->first_corner[vertex]; i < fan_end(mesh, vertex); i++) {
        const int other = builder->corner_faces[i], leaf = other / LANE_COUNT;
        int32_t *place = &list->places[leaf];
        if (leaf < own)
            continue;
        if (*place < mesh->first_neighbors[own] || *place >= list->count || list->items[*place].leaf != leaf) {
            if (!RESERVE(list->items, list->capacity, list->count + 1, error))
                return false;
            *place = list->count++;
            list->items[*place] = (LeafNeighbors){.leaf = leaf};
        }
        list->items[*place].faces |= UINT64_C(1) << (face % LANE_COUNT * LANE_COUNT + other % LANE_COUNT);
    }
    return true;
}

static bool note_face(const Builder *builder, NeighborList *list, int face, Error *error)
{
    const ContactMesh *mesh = builder->mesh;
    for (int corner = 0; corner < 3; corner++) {
        const int vertex = mesh->faces[face].corners[corner];
        for (int i = mesh->first_corner[vertex]; i < fan_end(mesh, vertex); i++)
            if (!note_fan(builder, list, face, mesh->corners[i].next, error))
                return false;
    }
    return true;
}

static bool list_neighbors(Builder *builder, Error *error)
{
    ContactMesh *mesh = builder->mesh;
    NeighborList list = {.places = ARENA_NEW(&builder->scratch, int32_t, mesh->leaf_count, error)};
    bool ok = list.places && (mesh->first_neighbors = ARENA_NEW(&mesh->arena, int32_t, mesh->leaf_count + 1, error));
    for (int face = 0; ok && face < mesh->face_count; face++) {
        ok = note_face(builder, &list, face, error);
        mesh->first_neighbors[face / LANE_COUNT + 1] = list.count;
    }
    ok = ok && (mesh->neighbors = ARENA_NEW(&mesh->arena, LeafNeighbors, list.count, error));
    if (ok && list.count > 0)
        memcpy(mesh->neighbors, list.items, (size_t)list.count * sizeof *list.items);
    free(list.items);
    return ok;
}

bool contact_mesh_init(ContactMesh *mesh, const ContactMeshDefinition *definition, Error *error)
{
    *mesh = (ContactMesh){.vertex_count = definition->vertex_count};
    Builder builder = {.mesh = mesh};
    const bool ok = sort_faces(&builder, definition, error) && list_corners(&builder, error) &&
                    list_edges(&builder, error) && settle_owners(&builder, error) && list_tags(mesh, error) &&
                    (!definition->meets_itself || list_neighbors(&builder, error));
    arena_free(&builder.scratch);
    return ok;
}

void contact_mesh_free(ContactMesh *mesh)
{
    arena_free(&mesh->arena);
    *mesh = (ContactMesh){0};
}
