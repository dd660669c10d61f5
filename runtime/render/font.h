/* A font of straight strokes, for printable ASCII, the usual accents and a few signs. The rest show as boxes. */
#pragma once

#include <stdbool.h>

#define FONT_LINE_SPACING 1.7 /* in heights of a capital */

/* In pixels, with Y down. Returning false stops the text. */
typedef bool (*FontStroke)(void *context, double from_x, double from_y, double to_x, double to_y);

/* `height` is that of a capital. The width is of the longest line. */
double font_width(const char *text, double height);

/* (x, y) is the start of the first line's baseline. */
bool font_write(const char *text, double x, double y, double height, FontStroke stroke, void *context);
