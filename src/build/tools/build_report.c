/* The call that makes a report: build, survey, write the page. */
#include "build/tools/generated.h"
#include "build/tools/survey.h"
#include "build/used.h"

#include <shaderkiln/tools.h>

typedef struct reporting {
    const char *path;
    kiln_logs logs;
} reporting;

static bool examine(void *user, kiln_plan *plan, kiln_written *written, kiln_error *error) {
    reporting *self = user;
    kiln_survey survey = {.log_count = self->logs.count,
                          .stripped = plan->desc->used_count > 0,
                          .pack_bytes = written->head.count + written->body.count};
    if (survey.stripped) /* the build has warned of the logs' entries */
        plan->manifest->reporter = (kiln_reporter){0};
    kiln_node *used = kiln_arena_new(&survey.arena, plan->shaders.count, sizeof *used);
    kiln_put(&written->head, written->body.items, written->body.count);
    kiln_pack *pack = kiln_pack_open(
        &(kiln_pack_desc){.data = written->head.items, .size = written->head.count}, error);
    kiln_buffer page = {0};
    bool good = pack && kiln_logs_variants(&self->logs, plan->manifest, used, error);
    if (good) {
        kiln_survey_take(&survey, plan, pack, used);
        kiln_page_write(&survey, &page);
        good = kiln_generated_write(self->path, KILN_PAGE_MARK, &page, error);
    }
    free(page.items);
    kiln_pack_close(pack);
    kiln_survey_free(&survey);
    return good;
}

bool kiln_build_report(kiln_builder *builder, const kiln_build_desc *desc, const char *page,
                       kiln_build_stats *stats, kiln_error *error) {
    if (stats)
        *stats = (kiln_build_stats){.variants = "0", .failed = "0"};
    if (!page || !*page || desc->shard_count)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "a report needs a file, and takes no shard");
    reporting self = {.path = page};
    kiln_build_desc whole = *desc;
    whole.used_count = 0;
    kiln_error why = {0};
    const bool good = kiln_generated_check(page, KILN_PAGE_MARK, &why) &&
                      kiln_logs_read(&self.logs, desc->used, desc->used_count, &why) &&
                      (kiln_build_examine(builder, &whole, examine, &self, stats, &why) ||
                       (why.code == KILN_ERROR_LIMIT && desc->used_count &&
                        kiln_build_examine(builder, desc, examine, &self, stats, &why)));
    kiln_logs_free(&self.logs);
    if (!good && error)
        *error = why;
    return good;
}
