#include "sim/collision/narrow_phase.h"

#include "core/memory.h"

void findings_free(Findings *findings)
{
    free(findings->contacts);
    free(findings->crossings);
    *findings = (Findings){0};
}

void findings_add_crossing(Findings *findings, Crossing crossing)
{
    Error error;
    if (RESERVE(findings->crossings, findings->crossing_capacity, findings->crossing_count + 1, &error))
        findings->crossings[findings->crossing_count++] = crossing;
    else
        findings->lacks_memory = true;
}
