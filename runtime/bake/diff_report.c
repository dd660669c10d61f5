/* A diff in words, and as plain data. In "X against Y", X is from the first bake. */
#include "bake/diff.h"

#include "bake/labels.h"

static const char *plural(int count)
{
    return count == 1 ? "" : "s";
}

static void write_difference(const char *title, const Difference *difference, Buffer *out)
{
    char a[NUMBER_TEXT_SIZE], b[NUMBER_TEXT_SIZE];
    buffer_print(out, "  %s: frame %d, ", title, difference->frame);
    if (difference->object)
        buffer_print(out, "%s \"%s\", ", difference->kind, difference->object);
    buffer_print(out, "channel %s, %s ", difference->channel, difference->item_noun);
    if (difference->item_name)
        buffer_print(out, "\"%s\"", difference->item_name);
    else
        buffer_print(out, "%d", difference->item + 1);
    buffer_print(out, ": %s is %s against %s, off by %.3g\n", difference->component,
                 channel_value_text(a, difference->type, difference->a),
                 channel_value_text(b, difference->type, difference->b), difference->error);
}

static void write_verdict(const Diff *diff, Buffer *out)
{
    buffer_print(out, "%s and %s ", diff->paths[0], diff->paths[1]);
    if (diff->equal)
        buffer_print(out, "are equal over %d frame%s", diff->frame_count, plural(diff->frame_count));
    else if (diff->differing_frames > 0)
        buffer_print(out, "differ on %d of %d frame%s", diff->differing_frames, diff->frame_count,
                     plural(diff->frame_count));
    else
        buffer_print(out, "differ");
    if (diff->tolerance > 0)
        buffer_print(out, ", at a tolerance of %g", diff->tolerance);
    if (diff->equal && diff->largest_error > 0)
        buffer_print(out, "; the largest error is %.3g", diff->largest_error);
    buffer_print(out, "\n");
}

static void write_notes(const Diff *diff, Buffer *out)
{
    if (diff->solver_revisions[0] != diff->solver_revisions[1])
        buffer_print(out, "  note: the solver revision is %d against %d, which may move simulated results\n",
                     diff->solver_revisions[0], diff->solver_revisions[1]);
    if (!diff->complete[0] && !diff->complete[1])
        buffer_print(out, "  note: both bakes are incomplete\n");
    if (diff->unread_frames > 0)
        buffer_print(out, "  note: %d frame%s matched by digest, unread; --verify also checks the files for damage\n",
                     diff->unread_frames, plural(diff->unread_frames));
}

void diff_write_text(const Diff *diff, Buffer *out)
{
    write_verdict(diff, out);
    if (diff->first.channel) {
        write_difference("first", &diff->first, out);
        write_difference("worst", &diff->worst, out);
    }
    for (int i = 0; diff->channel_count > 1 && i < diff->channel_count; i++)
        buffer_print(out, "  %s differs from frame %d, by up to %.3g\n", diff->channels[i].name,
                     diff->channels[i].first_frame, diff->channels[i].error);
    if (diff->has_more_channels)
        buffer_print(out, "  and so do more channels\n");
    for (int i = 0; i < diff->mismatch_count; i++)
        buffer_print(out, "  %s\n", diff->mismatches[i]);
    if (diff->has_more_mismatches)
        buffer_print(out, "  and there are more such differences\n");
    write_notes(diff, out);
}

enum { MOST_FIELDS = 16 };

static void add_if_text(Value *table, const char *key, const char *text)
{
    if (text)
        value_add_field(table, key, value_text(text));
}

static bool add_difference(Value *report, const char *key, const Difference *difference, Arena *arena, Error *error)
{
    Value table;
    if (!difference->channel)
        return true;
    if (!value_new_table(arena, 0, MOST_FIELDS, &table, error))
        return false;
    value_add_field(&table, "frame", value_integer(difference->frame));
    add_if_text(&table, "object", difference->object);
    add_if_text(&table, "channel", difference->channel);
    value_add_field(&table, "item", value_integer(difference->item + 1));
    add_if_text(&table, difference->item_noun, difference->item_name);
    add_if_text(&table, "component", difference->component);
    value_add_field(&table, "a", value_number(difference->a));
    value_add_field(&table, "b", value_number(difference->b));
    value_add_field(&table, "error", value_number(difference->error));
    value_add_field(report, key, table);
    return true;
}

static bool add_lists(Value *report, const Diff *diff, Arena *arena, Error *error)
{
    Value channels, mismatches, revisions;
    if (!value_new_table(arena, diff->channel_count, 0, &channels, error) ||
        !value_new_table(arena, diff->mismatch_count, 0, &mismatches, error) ||
        !value_new_table(arena, 2, 0, &revisions, error))
        return false;
    for (int i = 0; i < diff->channel_count; i++) {
        Value channel;
        if (!value_new_table(arena, 0, 3, &channel, error))
            return false;
        value_add_field(&channel, "name", value_text(diff->channels[i].name));
        value_add_field(&channel, "first_frame", value_integer(diff->channels[i].first_frame));
        value_add_field(&channel, "error", value_number(diff->channels[i].error));
        value_append(&channels, channel);
    }
    for (int i = 0; i < diff->mismatch_count; i++)
        value_append(&mismatches, value_text(diff->mismatches[i]));
    for (int side = 0; side < 2; side++)
        value_append(&revisions, value_integer(diff->solver_revisions[side]));
    value_add_field(report, "channels", channels);
    value_add_field(report, "mismatches", mismatches);
    value_add_field(report, "truncated", value_boolean(diff->has_more_channels || diff->has_more_mismatches));
    value_add_field(report, "solver_revisions", revisions);
    return true;
}

bool diff_to_value(const Diff *diff, Arena *arena, Value *value, Error *error)
{
    if (!value_new_table(arena, 0, MOST_FIELDS, value, error))
        return false;
    value_add_field(value, "equal", value_boolean(diff->equal));
    value_add_field(value, "tolerance", value_number(diff->tolerance));
    value_add_field(value, "frames", value_integer(diff->frame_count));
    value_add_field(value, "differing_frames", value_integer(diff->differing_frames));
    value_add_field(value, "unread_frames", value_integer(diff->unread_frames));
    value_add_field(value, "largest_error", value_number(diff->largest_error));
    return add_difference(value, "first", &diff->first, arena, error) &&
           add_difference(value, "worst", &diff->worst, arena, error) && add_lists(value, diff, arena, error);
}
