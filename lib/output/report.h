/* The report, in each of its formats. */
#ifndef RW_OUTPUT_REPORT_H
#define RW_OUTPUT_REPORT_H

#include "analysis/analysis.h"

#include <jansson.h>
#include <stdio.h>

void rw_print_report_text(FILE *out, const struct rw_analysis *analysis);
/* A new reference. */
json_t *rw_report_json(const struct rw_analysis *analysis);

/* Parts of the text report. The first prints nothing for a complete run. */
void rw_print_incomplete(FILE *out, const struct rw_profile *profile);
void rw_print_patterns(FILE *out, const struct rw_analysis *analysis);
void rw_print_collectives(FILE *out, const struct rw_analysis *analysis);
void rw_print_tables(FILE *out, const struct rw_analysis *analysis);

#endif
