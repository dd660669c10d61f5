#include "sim/collision/untangle.h"

#include "core/memory.h"
#include "sim/tolerances.h"

/* The crossings of one contour whose edges are on one of its two sheets. */
typedef struct Family {
    Vec3 normals; /* the sum of those of the faces that they cross */
    double vote;  /* for moving the edges along those */
    int distal;   /* likewise, where the wrong end of a limb's edge is the one further out along it */
    int count;
    int way; /* 1 or -1 along the normals; 0 to leave them */
} Family;

/* A crossing, in a union-find of contours. A surface that crosses itself has no "a" and "b", so each node knows whether
 * its edge is on the other sheet from its parent's. */
typedef struct ContourNode {
    int parent;
    bool flipped;
    Family families[2]; /* of a root: that of its own sheet, then the other */
} ContourNode;

/* A piece of contour lies in two faces, and has a crossing at each end. */
typedef struct ContourLink {
    uint64_t faces;
    int crossing;
    bool edge_is_first; /* the crossing's edge belongs to the first of those faces */
} ContourLink;

static const SurfaceView *edge_view(const SurfacePair *pair, const Crossing *crossing)
{
    return crossing->edge_is_a ? &pair->a : &pair->b;
}

static const SurfaceView *face_view(const SurfacePair *pair, const Crossing *crossing)
{
    return crossing->edge_is_a ? &pair->b : &pair->a;
}

static const ContactEdge *edge_of(const SurfacePair *pair, const Crossing *crossing)
{
    return &edge_view(pair, crossing)->surface->mesh.edges[crossing->edge];
}

static Vec3 point_of(const SurfaceView *view, int vertex)
{
    return vec3_from_half(view_point(view, vertex));
}

static Vec3 normal_of(const SurfacePair *pair, const Crossing *crossing)
{
    return vec3_normalize(vec3_from_half(view_normal(face_view(pair, crossing), crossing->face)));
}

/* Leaves the node pointing straight at its root. */
static int find_root(ContourNode *nodes, int node)
{
    int root = node;
    bool flipped = false;
    for (; nodes[root].parent != root; root = nodes[root].parent)
        flipped ^= nodes[root].flipped;
    while (node != root) {
        const int parent = nodes[node].parent;
        const bool own = nodes[node].flipped;
        nodes[node].parent = root;
        nodes[node].flipped = flipped;
        flipped ^= own;
        node = parent;
    }
    return root;
}

static int compare_links(const void *left, const void *right)
{
    const ContourLink *a = left, *b = right;
    return a->faces != b->faces ? (a->faces < b->faces ? -1 : 1) : a->crossing - b->crossing;
}

static void join_contours(Untangler *untangler, const SurfacePair *pair, const Crossing *crossings, int count)
{
    ContourNode *nodes = untangler->nodes;
    ContourLink *links = untangler->links;
    int link_count = 0;
    for (int i = 0; i < count; i++) {
        nodes[i] = (ContourNode){.parent = i};
        const int32_t *beside = edge_of(pair, &crossings[i])->faces, crossed = crossings[i].face;
        for (int side = 0; side < 2 && beside[side] != NO_FEATURE; side++) {
            const bool first = pair->a.surface == pair->b.surface ? beside[side] < crossed : crossings[i].edge_is_a;
            const uint64_t low = (uint64_t)(first ? beside[side] : crossed),
                           high = (uint64_t)(first ? crossed : beside[side]);
            links[link_count++] = (ContourLink){low << 32 | high, i, first};
        }
    }
    qsort(links, (size_t)link_count, sizeof *links, compare_links);
    for (const ContourLink *link = links + 1; link < links + link_count; link++) {
        if (link[-1].faces != link->faces)
            continue;
        const int a = find_root(nodes, link[-1].crossing), b = find_root(nodes, link->crossing);
        if (a == b)
            continue;
        nodes[b].flipped = (link[-1].edge_is_first != link->edge_is_first) ^ nodes[link[-1].crossing].flipped ^
                           nodes[link->crossing].flipped;
        nodes[b].parent = a;
    }
}

/* How much the contour shortens for each metre that its point slides along the edge, as the edge moves along the
 * normal. */
static double vote_of(const SurfacePair *pair, const Crossing *crossing, Vec3 normal)
{
    const SurfaceView *view = edge_view(pair, crossing);
    const ContactEdge *edge = edge_of(pair, crossing);
    const Vec3 start = point_of(view, edge->ends[0]),
               along = vec3_normalize(vec3_sub(point_of(view, edge->ends[1]), start));
    const double rise = vec3_dot(along, normal);
    double vote = 0;
    for (int side = 0; side < 2 && edge->faces[side] != NO_FEATURE; side++) {
        const Vec3 inward = vec3_reject(vec3_sub(point_of(view, edge->wings[side]), start), along);
        const Vec3 contour = vec3_normalize(vec3_add_scaled(inward, along, -vec3_dot(inward, normal) / rise));
        vote += rise > 0 ? -vec3_dot(contour, along) : vec3_dot(contour, along);
    }
    return isfinite(vote) ? vote : 0;
}

static int distal_vote_of(const SurfacePair *pair, const Crossing *crossing, Vec3 normal)
{
    const SurfaceView *view = edge_view(pair, crossing);
    const float *depths = view->surface->mesh.depths;
    const int32_t *ends = edge_of(pair, crossing)->ends;
    const double rise = vec3_dot(vec3_sub(point_of(view, ends[1]), point_of(view, ends[0])), normal);
    return !depths ? 0 : (depths[ends[0]] > depths[ends[1]]) == (rise > 0) ? 1 : -1;
}

/* A contour that goes round a limb has normals that cancel: moving along them would only stretch the cloth, which
 * must come off over the end of the limb instead. */
static bool has_direction(const Family *family)
{
    return vec3_length(family->normals) > LEAST_CONTOUR_DIRECTION * family->count;
}

static bool is_round_limb(const Family *family)
{
    return abs(family->distal) > LEAST_DISTAL_VOTE * family->count;
}

/* `known` is the way of each family where it is given, or 0. The family that is surer leads. Where the sheets lie
 * along one another, the other follows it, since both must part them the same way. */
static void decide(Family families[2], const int known[2])
{
    const int leader = known[0] || known[1] ? !known[0] : fabs(families[1].vote) > fabs(families[0].vote);
    Family *first = &families[leader], *second = &families[!leader];
    const double cosine = vec3_dot(vec3_normalize(first->normals), vec3_normalize(second->normals));
    const int relation = fabs(cosine) < ALIGNED_COSINE || !has_direction(first) ? 0 : cosine > 0 ? -1 : 1;
    first->way = known[leader] ? known[leader] : first->vote + relation * second->vote < 0 ? -1 : 1;
    second->way = relation                                  ? relation * first->way
                  : fabs(second->vote) < LEAST_CONTOUR_VOTE ? 0
                  : second->vote < 0                        ? -1
                                                            : 1;
    for (int i = 0; i < 2; i++)
        if (relation == 0 && is_round_limb(&families[i])) {
            families[i].way = families[i].distal < 0 ? -1 : 1;
            families[!i].way = 0;
        }
    for (int i = 0; i < 2; i++)
        families[i].way = has_direction(&families[i]) ? families[i].way : 0;
}

/* Whether the cloth has no way of its own off a solid, whose contacts would then only hold it there. */
static bool is_stuck(const Family families[2])
{
    return (!families[0].way && (!families[1].way || is_round_limb(&families[1]))) ||
           (!families[1].way && is_round_limb(&families[0]));
}

/* `contour` is 0 for one with a solid. */
static void mark(ParticleMark *marks, const SurfacePoint *point, int contour)
{
    for (int i = 0; i < point->count; i++) {
        marks[point->vertices[i]].contour = contour ? contour : marks[point->vertices[i]].contour;
        marks[point->vertices[i]].is_caught |= !contour;
    }
}

bool contact_holds_tangle(const SurfaceContact *contact, const ParticleMark *marks)
{
    bool is_creased[2] = {false, false};
    for (int i = 0; i < CONTACT_PARTICLES; i++)
        is_creased[contact->weights[i] > 0] |= marks[contact->particles[i]].is_creased && contact->weights[i] != 0;
    if (is_creased[0] && is_creased[1])
        return true;
    for (int i = 0; i < CONTACT_PARTICLES; i++) {
        const ParticleMark *own = &marks[contact->particles[i]];
        const HalfLanes way = {own->way.x, own->way.y, own->way.z, 0};
        if (own->contour == 0 || !(contact->weights[i] * half_dot(way, contact->normal) < 0))
            continue;
        for (int j = 0; j < CONTACT_PARTICLES; j++)
            if (contact->weights[i] * contact->weights[j] < 0 && marks[contact->particles[j]].contour == own->contour)
                return true;
    }
    return false;
}

/* The edge is held halfway from the crossing to its wrong end. */
static void undo(const SurfacePair *pair, const Crossing *crossing, int way, bool is_caught, int contour,
                 ParticleMark *marks, Findings *findings)
{
    const int32_t *ends = edge_of(pair, crossing)->ends;
    const int32_t *corners = face_view(pair, crossing)->surface->mesh.faces[crossing->face].corners;
    const Vec3 normal = vec3_scale(normal_of(pair, crossing), way);
    const SurfaceView *view = edge_view(pair, crossing);
    const double rise = vec3_dot(vec3_sub(point_of(view, ends[1]), point_of(view, ends[0])), normal);
    const float share = (crossing->t + (rise < 0 ? 1.0F : 0.0F)) / 2;
    const SurfacePoint on_edge = {{ends[0], ends[1]}, {1 - share, share}, 2};
    /* A contact has room for two of the face's corners beside the edge's, so it takes the nearer side. */
    const float weights[3] = {1 - crossing->u - crossing->v, crossing->u, crossing->v};
    const int least = weights[0] < weights[1] ? (weights[0] < weights[2] ? 0 : 2) : (weights[1] < weights[2] ? 1 : 2);
    const int i = (least + 1) % 3, j = (least + 2) % 3;
    const SurfacePoint on_face = {
        {corners[i], corners[j]}, {weights[i] / (1 - weights[least]), weights[j] / (1 - weights[least])}, 2};
    const SurfacePoint whole_face = {{corners[0], corners[1], corners[2]}, {weights[0], weights[1], weights[2]}, 3};
    const SurfacePoint *face = pair->collider ? &whole_face : &on_face;
    if (!pair->collider) {
        mark(marks + pair->a_first, crossing->edge_is_a ? &on_edge : &whole_face, contour);
        mark(marks + pair->b_first, crossing->edge_is_a ? &whole_face : &on_edge, contour);
        Float3 *sum = &marks[(crossing->edge_is_a ? pair->a_first : pair->b_first) + ends[rise < 0]].way;
        *sum = float3_from_vec3(vec3_add(vec3_from_float3(*sum), normal));
    } else if (is_caught || pair->b.surface->outside == 0) {
        mark(marks + pair->a_first, crossing->edge_is_a ? &on_edge : &whole_face, 0);
    }
    if (way == 0)
        return;
    const int added = findings->contact_count;
    const float gap = (float)rise * (share - crossing->t) - pair->distance;
    findings_add_contact_baseline(findings, pair, crossing->edge_is_a ? &on_edge : face,
                                  crossing->edge_is_a ? face : &on_edge,
                                  half_from_vec3(crossing->edge_is_a ? normal : vec3_scale(normal, -1)), gap);
    if (findings->contact_count > added)
        findings->contacts[added].is_soft = true;
}

static bool is_within(const ContactMesh *mesh, int vertex, const int32_t corners[3], int edges)
{
    if (vertex == corners[0] || vertex == corners[1] || vertex == corners[2])
        return true;
    for (int i = mesh->first_corner[vertex]; edges > 0 && i < mesh->first_corner[vertex + 1]; i++)
        if (is_within(mesh, mesh->corners[i].next, corners, edges - 1) ||
            is_within(mesh, mesh->corners[i].previous, corners, edges - 1))
            return true;
    return false;
}

/* A crease that has folded through itself has no two sheets to part, and is spread out flat instead: the edge's ends
 * and the face's corners are moved toward their distances at rest. False where the crossing is not in one. */
static bool spread_crease(const SurfacePair *pair, const Crossing *crossing, ParticleMark *marks, Findings *findings)
{
    const ContactMesh *mesh = &pair->a.surface->mesh;
    const int32_t *ends = edge_of(pair, crossing)->ends, *corners = mesh->faces[crossing->face].corners;
    if (!is_within(mesh, ends[0], corners, CREASE_EDGES) && !is_within(mesh, ends[1], corners, CREASE_EDGES))
        return false;
    for (int i = 0; i < 6; i++) {
        const SurfacePoint end = {{ends[i / 3]}, {1}, 1}, corner = {{corners[i % 3]}, {1}, 1};
        const Vec3 apart = vec3_sub(point_of(&pair->a, ends[i / 3]), point_of(&pair->a, corners[i % 3]));
        const double wanted = CREASE_SPREAD * vec3_distance(vec3_from_float3(pair->rest[ends[i / 3]]),
                                                            vec3_from_float3(pair->rest[corners[i % 3]]));
        marks[pair->a_first + ends[i / 3]].is_creased = marks[pair->a_first + corners[i % 3]].is_creased = true;
        const int added = findings->contact_count;
        if (vec3_length(apart) < wanted)
            findings_add_contact_baseline(findings, pair, &end, &corner, half_from_vec3(vec3_normalize(apart)),
                                          (float)(vec3_length(apart) - wanted));
        if (findings->contact_count > added) {
            findings->contacts[added].is_soft = true;
            findings->contacts[added].friction = 0;
            findings->contacts[added].closing *= CREASE_HASTE;
        }
    }
    return true;
}

static void mark_snarls(ParticleMark *marks, const int32_t ends[2], int contour)
{
    for (int end = 0; end < 2; end++) {
        ParticleMark *mark = &marks[ends[end]];
        mark->is_snarled |= mark->is_strained && mark->own_contour != 0 && mark->own_contour != contour;
        mark->own_contour = contour;
    }
}

void untangle(Untangler *untangler, const SurfacePair *pair, const Crossing *crossings, int count, ParticleMark *marks,
              Findings *findings)
{
    Error error;
    if (!RESERVE(untangler->nodes, untangler->node_capacity, count, &error) ||
        !RESERVE(untangler->links, untangler->link_capacity, 2 * count, &error)) {
        findings->lacks_memory = true;
        return;
    }
    ContourNode *nodes = untangler->nodes;
    join_contours(untangler, pair, crossings, count);
    for (int i = 0; i < count; i++) {
        const int root = find_root(nodes, i);
        Family *family = &nodes[root].families[nodes[i].flipped];
        const Vec3 normal = normal_of(pair, &crossings[i]);
        family->normals = vec3_add(family->normals, normal);
        family->vote += vote_of(pair, &crossings[i], normal);
        family->distal += distal_vote_of(pair, &crossings[i], normal);
        family->count++;
    }
    for (int i = 0; i < count; i++) {
        const int own = crossings[i].edge_is_a ? pair->b_outside : pair->a_outside;
        const int other = crossings[i].edge_is_a ? pair->a_outside : pair->b_outside;
        if (nodes[i].parent == i)
            decide(nodes[i].families, (int[]){own, nodes[i].families[1].count > 0 ? other : 0});
    }
    for (int i = 0; i < count; i++) {
        const Family *families = nodes[nodes[i].parent].families;
        const int contour = untangler->contour_count + nodes[i].parent + 1;
        if (pair->rest)
            mark_snarls(marks + pair->a_first, edge_of(pair, &crossings[i])->ends, contour);
        if (pair->rest && spread_crease(pair, &crossings[i], marks, findings))
            continue;
        /* A rope may be threaded through a cloth. */
        if (edge_of(pair, &crossings[i])->faces[0] != NO_FEATURE || (pair->collider && pair->b_outside))
            undo(pair, &crossings[i], families[nodes[i].flipped].way, is_stuck(families), contour, marks, findings);
    }
    untangler->contour_count += count;
}

void untangler_free(Untangler *untangler)
{
    free(untangler->nodes);
    free(untangler->links);
    *untangler = (Untangler){0};
}
