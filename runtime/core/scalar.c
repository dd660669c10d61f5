/* SLEEF's "cinz" functions are consistent across machines because they never fuse a multiply and an add. */
#include "core/scalar.h"

#include <sleef.h>

double scalar_sin(double x)
{
    return Sleef_cinz_sind1_u10purec(x);
}

double scalar_cos(double x)
{
    return Sleef_cinz_cosd1_u10purec(x);
}

double scalar_tan(double x)
{
    return Sleef_cinz_tand1_u10purec(x);
}

double scalar_asin(double x)
{
    return Sleef_cinz_asind1_u10purec(x);
}

double scalar_acos(double x)
{
    return Sleef_cinz_acosd1_u10purec(x);
}

double scalar_exp(double x)
{
    return Sleef_cinz_expd1_u10purec(x);
}

double scalar_log(double x)
{
    return Sleef_cinz_logd1_u10purec(x);
}

double scalar_log2(double x)
{
    return Sleef_cinz_log2d1_u10purec(x);
}

double scalar_log10(double x)
{
    return Sleef_cinz_log10d1_u10purec(x);
}

double scalar_atan2(double y, double x)
{
    return Sleef_cinz_atan2d1_u10purec(y, x);
}

double scalar_pow(double x, double y)
{
    return Sleef_cinz_powd1_u10purec(x, y);
}

double scalar_sinh(double x)
{
    return Sleef_cinz_sinhd1_u10purec(x);
}

double scalar_cosh(double x)
{
    return Sleef_cinz_coshd1_u10purec(x);
}

double scalar_tanh(double x)
{
    return Sleef_cinz_tanhd1_u10purec(x);
}
