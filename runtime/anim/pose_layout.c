#include "anim/pose_layout.h"

#include "core/memory.h"

bool pose_layout_reserve(PoseLayout *layout, int bone_count, Error *error)
{
    return RESERVE(layout->links, layout->link_capacity, bone_count, error) &&
           pose_blocks_reserve(&layout->rest, &layout->block_capacity, bone_count, error);
}

static void insert_link(BoneLink *links, int bone, int parent)
{
    const int first = bone - bone % WINDOW_BONES;
    const int block = (bone - first) / LANE_COUNT, lane = bone % LANE_COUNT;
    BoneLink link = {bone, parent, block * (int)(sizeof(LocalRows) / sizeof(HalfLanes)) + lane % 4 * 2 + lane / 4, 0};
    for (int i = first; i < bone; i++)
        if (links[i].bone == parent)
            link.depth = links[i].depth + 1;
    int at = bone;
    for (; at > first && links[at - 1].depth > link.depth; at--)
        links[at] = links[at - 1];
    links[at] = link;
}

void pose_layout_add(PoseLayout *layout, int bone, const char *name, int parent, Trs rest)
{
    layout->bone_names = hash_chain(layout->bone_names, hash_bytes(name, strlen(name)));
    pose_blocks_set(layout->rest, bone, rest);
    layout->scaled |= !scale_is_unit(rest.scale);
    insert_link(layout->links, bone, parent);
}

void pose_layout_free(PoseLayout *layout)
{
    if (!layout)
        return;
    free(layout->rest);
    free(layout->links);
    free(layout);
}
