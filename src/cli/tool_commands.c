/* init, import and report. */
#include "cli.h"

#include <shaderkiln/tools.h>

#include <inttypes.h>
#include <string.h>

static kiln_draft_desc describe_draft(const call *self) {
    const char *output = self->options[OPTION_OUTPUT];
    return (kiln_draft_desc){.manifest = output && strcmp(output, "-") != 0 ? output : NULL,
                             .replace = self->options[OPTION_FORCE],
                             .includes = self->includes,
                             .include_count = self->include_count,
                             .defines = self->options[OPTION_DEFINE],
                             .sources = self->options[OPTION_SOURCE_DIR],
                             .reporter = self->reporter};
}

static bool print_draft(const kiln_draft_desc *desc, kiln_bytes *text) {
    if (desc->manifest)
        printf("%s: drafted; read it over, then see what it makes with 'shaderkiln count'\n",
               desc->manifest);
    else
        fwrite(text->data, 1, text->size, stdout);
    kiln_bytes_free(text);
    return true;
}

bool run_init(call *self) {
    const kiln_draft_desc desc = describe_draft(self);
    kiln_bytes text;
    memmove(self->more + 1, self->more, self->more_count * sizeof *self->more);
    self->more[0] = self->subject;
    return kiln_draft_from_shaders(&desc, self->more, self->more_count + 1, &text, &self->error) &&
           print_draft(&desc, &text);
}

bool run_import(call *self) {
    const kiln_draft_desc desc = describe_draft(self);
    kiln_bytes text;
    return kiln_draft_from_shadermake(&desc, self->subject, &text, &self->error) &&
           print_draft(&desc, &text);
}

bool run_report(call *self) {
    const char *page = self->options[OPTION_OUTPUT];
    progress_bar bar = {0};
    kiln_build_desc desc;
    kiln_build_stats stats;
    kiln_builder *builder = prepare_build(self, &bar, &desc);
    const bool done = builder && kiln_build_report(builder, &desc, page, &stats, &self->error);
    clear_progress(&bar);
    if (done && !self->options[OPTION_QUIET])
        printf("%s: a report on %s variants and %" PRIu64 " modules\n", page, stats.variants,
               stats.modules);
    kiln_builder_destroy(builder);
    return done;
}
