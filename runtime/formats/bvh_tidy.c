#include "formats/bvh_tidy.h"

#include "core/limit.h"
#include "core/memory.h"
#include "core/text.h"

#include <math.h>
#include <string.h>

enum {
    AXES = 3,
    MOST_CHANNELS = 3 * AXES,
    WORD_SIZE = 128,
    LONGEST_NAME = 1000, /* Assimp's strings hold 1,023 bytes, and an end site's name is its joint's and more */
};

static const double scale_tolerance = 1e-4, least_frame_time = 1e-6;

typedef char Word[WORD_SIZE];

typedef enum ChannelKind { POSITION, ROTATION, SCALE, CHANNEL_KINDS } ChannelKind;

typedef struct Channel {
    ChannelKind kind;
    int axis;
} Channel;

typedef struct Joint {
    const char *name;
    double offset[AXES];
    Channel channels[MOST_CHANNELS];
    int channel_count, counts[CHANNEL_KINDS];
    bool has_channels;
} Joint;

typedef struct Parser {
    Bytes rest;
    int64_t line; /* of the word in hand */
    Word word;    /* empty at the end */
    Joint *joints;
    int joint_count, joint_capacity;
    Buffer *out;
    Arena *arena;
    Error *error;
} Parser;

static bool is_space(uint8_t letter)
{
    return letter <= ' ';
}

static bool is_brace(uint8_t letter)
{
    return letter == '{' || letter == '}';
}

static void skip(Parser *parser, size_t size)
{
    parser->rest = (Bytes){parser->rest.data + size, parser->rest.size - size};
}

static bool starts_with_line_end(Bytes text)
{
    return text.data[0] == '\n' || (text.data[0] == '\r' && (text.size == 1 || text.data[1] != '\n'));
}

static void skip_spaces(Parser *parser, uint8_t other_space)
{
    int64_t line = parser->line;
    for (; parser->rest.size > 0 && (is_space(*parser->rest.data) || *parser->rest.data == other_space);
         skip(parser, 1))
        line += starts_with_line_end(parser->rest);
    parser->line = parser->rest.size > 0 ? line : parser->line;
}

/* A colon counts as a space, since "Frames:" is also written "Frames :" and "Frames:2". A word that is too long ends in
 * a question mark, which makes it neither a keyword nor a number. */
static void next_word(Parser *parser)
{
    skip_spaces(parser, ':');
    const uint8_t *text = parser->rest.data;
    size_t size = 0;
    while (size < parser->rest.size && !is_space(text[size]) && !is_brace(text[size]) && text[size] != ':')
        size++;
    size += size == 0 && parser->rest.size > 0;
    const size_t kept = size < WORD_SIZE ? size : WORD_SIZE - 1;
    for (size_t i = 0; i < kept; i++)
        parser->word[i] = (char)(kept < size && i == kept - 1 ? '?' : text[i]);
    parser->word[kept] = '\0';
    skip(parser, size);
}

static bool word_is(const Parser *parser, const char *keyword)
{
    return text_equal_ignoring_case(parser->word, keyword);
}

static bool unexpected(Parser *parser, const char *wanted)
{
    if (!*parser->word)
        return error_set(parser->error, "it is cut short: it ends where %s should be", wanted);
    return error_set(parser->error, "\"%s\" is where %s should be", parser->word, wanted);
}

static bool expect(Parser *parser, const char *keyword)
{
    next_word(parser);
    return word_is(parser, keyword) || unexpected(parser, keyword);
}

/* Commas never part numbers in BVH, so one is a decimal point. */
static bool read_number(Parser *parser, double *number)
{
    next_word(parser);
    char *comma = strchr(parser->word, ',');
    if (comma && comma[1])
        *comma = '.';
    if (!text_to_number(parser->word, number))
        return unexpected(parser, "a finite number");
    return fabs(*number) <= LIMIT_MAGNITUDE || error_set(parser->error, "%s is too large", parser->word);
}

static bool read_count(Parser *parser, const char *what, int limit, int *count)
{
    double number;
    if (!read_number(parser, &number))
        return false;
    if (number < 0 || number != floor(number))
        return error_set(parser->error, "%s is not a count of %s", parser->word, what);
    if (!limit_check((int64_t)number, limit, what, parser->error))
        return false;
    *count = (int)number;
    return true;
}

/* Assimp misreads long runs of digits, so no number is passed on as it was written. */
static void write_number(Buffer *out, double number)
{
    buffer_print(out, " %.9g", number);
}

/* Other braces are part of a name, as in "knee{2}". */
static bool opens_joint(const Parser *parser, size_t at)
{
    if (parser->rest.data[at] != '{')
        return false;
    Parser ahead = *parser;
    skip(&ahead, at + 1);
    if (ahead.rest.size == 0 || is_space(*ahead.rest.data))
        return true;
    next_word(&ahead);
    return word_is(&ahead, "OFFSET") || word_is(&ahead, "CHANNELS");
}

/* A name is the rest of its line, up to a brace that opens the joint. */
static const char *read_name(Parser *parser)
{
    skip_spaces(parser, ' ');
    const uint8_t *text = parser->rest.data;
    size_t size = 0;
    while (size < parser->rest.size && (text[size] >= ' ' || text[size] == '\t') && !opens_joint(parser, size))
        size++;
    skip(parser, size);
    while (size > 0 && is_space(text[size - 1]))
        size--;
    if (!limit_check((int64_t)size, LONGEST_NAME, "bytes of a name", parser->error))
        return NULL;
    return arena_copy_span(parser->arena, (const char *)text, size, parser->error);
}

static bool read_offset(Parser *parser, double offset[AXES])
{
    buffer_print(parser->out, "OFFSET");
    for (int axis = 0; axis < AXES; axis++) {
        if (!read_number(parser, &offset[axis]))
            return false;
        write_number(parser->out, offset[axis]);
    }
    buffer_print(parser->out, "\n");
    return true;
}

static bool read_channel(Parser *parser, Joint *joint)
{
    static const char *const names[MOST_CHANNELS] = {"Xposition", "Yposition", "Zposition", "Xrotation", "Yrotation",
                                                     "Zrotation", "Xscale",    "Yscale",    "Zscale"};
    next_word(parser);
    int found = 0;
    while (found < MOST_CHANNELS && !word_is(parser, names[found]))
        found++;
    if (found == MOST_CHANNELS)
        return unexpected(parser, "a channel, such as Xposition or Zrotation,");
    const Channel channel = {(ChannelKind)(found / AXES), found % AXES};
    bool is_extra = ++joint->counts[channel.kind] > AXES;
    for (int i = 0; channel.kind != ROTATION && i < joint->channel_count; i++) /* Z, X, Z is a way to turn */
        is_extra |= joint->channels[i].kind == channel.kind && joint->channels[i].axis == channel.axis;
    joint->channels[joint->channel_count++] = channel;
    return !is_extra || error_set(parser->error, "joint \"%s\" has one %s too many", joint->name, parser->word);
}

/* Assimp takes a position only from among exactly six channels. */
static int rotations_to_write(const Joint *joint)
{
    return joint->counts[POSITION] > 0 ? AXES : joint->counts[ROTATION];
}

static bool read_channels(Parser *parser, Joint *joint)
{
    int count;
    if (!read_count(parser, "channels", MOST_CHANNELS, &count))
        return false;
    joint->has_channels = true;
    for (int i = 0; i < count; i++)
        if (!read_channel(parser, joint))
            return false;
    if (joint->counts[POSITION] > 0)
        buffer_print(parser->out, "CHANNELS 6 Xposition Yposition Zposition");
    else
        buffer_print(parser->out, "CHANNELS %d", joint->counts[ROTATION]);
    for (int i = 0; i < count; i++)
        if (joint->channels[i].kind == ROTATION)
            buffer_print(parser->out, " %crotation", 'X' + joint->channels[i].axis);
    for (int i = joint->counts[ROTATION]; i < rotations_to_write(joint); i++)
        buffer_print(parser->out, " Xrotation");
    buffer_print(parser->out, "\n");
    return true;
}

/* Whatever follows "End" on its line is passed over: some programs name the site. */
static bool read_end_site(Parser *parser)
{
    double offset[AXES];
    buffer_print(parser->out, "End Site {\n");
    if (!read_name(parser) || !expect(parser, "{") || !expect(parser, "OFFSET") || !read_offset(parser, offset))
        return false;
    buffer_print(parser->out, "}\n");
    return expect(parser, "}");
}

/* A joint up to its first child or its end, which is then the word in hand. */
static bool open_joint(Parser *parser)
{
    if (!limit_check(parser->joint_count + 1, LIMIT_BONES, "joints", parser->error) ||
        !RESERVE(parser->joints, parser->joint_capacity, parser->joint_count + 1, parser->error))
        return false;
    buffer_print(parser->out, "JOINT %d {\n", parser->joint_count);
    Joint *joint = &parser->joints[parser->joint_count++];
    *joint = (Joint){.name = read_name(parser)};
    bool ok = joint->name && expect(parser, "{");
    while (ok) {
        next_word(parser);
        if (word_is(parser, "OFFSET"))
            ok = read_offset(parser, joint->offset);
        else if (word_is(parser, "CHANNELS") && !joint->has_channels)
            ok = read_channels(parser, joint);
        else
            break;
    }
    return ok;
}

static bool read_hierarchy(Parser *parser)
{
    if (!expect(parser, "HIERARCHY"))
        return error_set(parser->error, "it is not BVH, which starts with HIERARCHY");
    buffer_print(parser->out, "HIERARCHY\nROOT all {\n");
    next_word(parser);
    for (int depth = 0; depth > 0 || parser->joint_count == 0 || !word_is(parser, "MOTION");) {
        if (word_is(parser, depth > 0 ? "JOINT" : "ROOT")) {
            depth++;
            if (!open_joint(parser))
                return false;
            continue;
        }
        if (depth == 0)
            return unexpected(parser, parser->joint_count > 0 ? "MOTION" : "ROOT");
        if (word_is(parser, "}")) {
            depth--;
            buffer_print(parser->out, "}\n");
        } else if (!word_is(parser, "End") && !word_is(parser, "EndSite")) {
            return unexpected(parser, "JOINT, End Site or }");
        } else if (!read_end_site(parser)) {
            return false;
        }
        next_word(parser);
    }
    buffer_print(parser->out, "}\n");
    return true;
}

/* A position that has no channel stays at the joint's offset. */
static bool read_joint_values(Parser *parser, const Joint *joint)
{
    double position[AXES], angles[AXES] = {0};
    memcpy(position, joint->offset, sizeof position);
    for (int i = 0, turn = 0; i < joint->channel_count; i++) {
        const Channel channel = joint->channels[i];
        double value;
        if (!read_number(parser, &value))
            return false;
        if (channel.kind == POSITION)
            position[channel.axis] = value;
        else if (channel.kind == ROTATION)
            angles[turn++] = value;
        else if (fabs(value - 1) > scale_tolerance)
            return error_set(parser->error, "joint \"%s\" is scaled by %s, and only a scale of 1 is read from BVH",
                             joint->name, parser->word);
    }
    for (int axis = 0; joint->counts[POSITION] > 0 && axis < AXES; axis++)
        write_number(parser->out, position[axis]);
    for (int i = 0; i < rotations_to_write(joint); i++)
        write_number(parser->out, angles[i]);
    return true;
}

/* Frames may be wrapped or run together. But where there is a line for each, one with a value too many or too few would
 * shift all that follow. A short last line is left to be found as a cut. */
static bool check_rows(Parser *parser, int frames, int channels)
{
    Parser ahead = *parser;
    int64_t rows = 0, odd_line = 0, odd_count = 0;
    for (next_word(&ahead); *ahead.word; rows++) {
        const int64_t line = ahead.line;
        int64_t count = 0;
        for (; *ahead.word && ahead.line == line; next_word(&ahead))
            count++;
        if (odd_line == 0 && (count > channels || (count < channels && *ahead.word))) {
            odd_line = line;
            odd_count = count;
        }
    }
    if (rows != frames || odd_line == 0)
        return true;
    parser->line = odd_line;
    return error_set(parser->error, "the joints have %d channels, but this frame has values for %lld", channels,
                     (long long)odd_count);
}

static bool read_motion(Parser *parser)
{
    int frames, channels = 0;
    double seconds;
    if (!expect(parser, "Frames") || !read_count(parser, "frames", LIMIT_KEYS, &frames) || !expect(parser, "Frame") ||
        !expect(parser, "Time") || !read_number(parser, &seconds))
        return false;
    if (frames > 1 && seconds < least_frame_time)
        return error_set(parser->error, "its \"Frame Time:\" must be above 0, by a microsecond or more");
    buffer_print(parser->out, "MOTION\nFrames: %d\nFrame Time:", frames);
    write_number(parser->out, frames > 1 ? seconds : 1);
    for (int i = 0; i < parser->joint_count; i++)
        channels += parser->joints[i].channel_count;
    if (!check_rows(parser, frames, channels))
        return false;
    for (int frame = 0; channels > 0 && frame < frames; frame++) {
        buffer_write_u8(parser->out, '\n');
        for (int i = 0; i < parser->joint_count; i++)
            if (!read_joint_values(parser, &parser->joints[i]))
                return error_append(parser->error, ", in frame %d of %d", frame + 1, frames);
    }
    next_word(parser);
    return !*parser->word ||
           error_set(parser->error, "it has too much motion: more follows its %d frames of %d channels", frames,
                     channels);
}

bool bvh_tidy(Bytes source, TidyBvh *tidy, Arena *arena, Error *error)
{
    Parser parser = {.rest = source, .line = 1, .out = &tidy->text, .arena = arena, .error = error};
    const bool ok = ((read_hierarchy(&parser) && read_motion(&parser)) ||
                     error_prefix(error, "line %lld: ", (long long)parser.line)) &&
                    buffer_check(&tidy->text, error) &&
                    (tidy->names = ARENA_NEW(arena, const char *, parser.joint_count, error));
    for (; ok && tidy->joint_count < parser.joint_count; tidy->joint_count++)
        tidy->names[tidy->joint_count] = parser.joints[tidy->joint_count].name;
    free(parser.joints);
    return ok;
}
