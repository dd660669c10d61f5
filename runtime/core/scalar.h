/* Elementary functions that give the same bits on every machine, from SLEEF. The C library's do not: they vary with
 * FMA and between releases. Its sqrt, floor, fmod and the like are exact, and fine to use. */
#pragma once

#include <math.h>

#define PI 3.14159265358979323846

double scalar_sin(double x);
double scalar_cos(double x);
double scalar_tan(double x);
double scalar_asin(double x);
double scalar_acos(double x);
double scalar_atan2(double y, double x);
double scalar_sinh(double x);
double scalar_cosh(double x);
double scalar_tanh(double x);
double scalar_exp(double x);
double scalar_log(double x);
double scalar_log2(double x);
double scalar_log10(double x);
double scalar_pow(double x, double y);

static inline double scalar_clamp(double x, double low, double high)
{
    return x < low ? low : x > high ? high : x;
}

static inline double scalar_lerp(double a, double b, double t)
{
    return a + (b - a) * t;
}

static inline int int_min(int a, int b)
{
    return a < b ? a : b;
}

static inline int int_max(int a, int b)
{
    return a > b ? a : b;
}
