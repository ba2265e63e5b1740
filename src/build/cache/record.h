/* What a finished build read, said and wrote, kept in the cache. While every file still has the
 * same contents, the next build has nothing to do. Modification times play no part. */
#ifndef KILN_BUILD_RECORD_H
#define KILN_BUILD_RECORD_H

#include "build/inputs.h"
#include "build/plan.h"
#include "core/bytes.h"

/* Covers the inputs that are known before the build, where they are, and the compilers. */
kiln_digest kiln_record_key(const kiln_builder *builder, const kiln_inputs *inputs);

/* Appends a diagnostic to those that a record will repeat. */
void kiln_record_say(kiln_buffer *said, const kiln_diagnostic *diagnostic);
void kiln_record_repeat(kiln_reader *in, const kiln_reporter *reporter);

void kiln_record_save(const kiln_plan *plan, kiln_digest key, const kiln_written *pack,
                      const kiln_build_stats *stats, const kiln_buffer *said);

/* If the file `pack` is up to date, repeats the diagnostics, fills `stats` and adds to `inputs`. */
bool kiln_record_replay(kiln_builder *builder, kiln_digest key, const char *pack,
                        const kiln_reporter *reporter, kiln_build_stats *stats,
                        kiln_inputs *inputs);

#endif
