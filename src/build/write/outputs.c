#include "build/write/outputs.h"

#include "build/base/publish.h"
#include "build/tools/header.h"
#include "build/write/depfile.h"

/* One spelling for all paths to a file, as far as its folder exists. */
static const char *place_of(kiln_arena *arena, const char *path) {
    path = kiln_path_final(arena, path);
    const char *folder =
        kiln_path_real(arena, kiln_arena_print(arena, "%s.", kiln_path_folder(arena, path)));
    return folder ? kiln_arena_print(arena, "%s/%s", folder, kiln_path_name(path))
                  : kiln_path_join(arena, "", path);
}

static bool one_file(const char *a, const char *b) {
    kiln_arena arena = {0};
    const bool same = a && b && !strcmp(place_of(&arena, a), place_of(&arena, b));
    kiln_arena_free(&arena);
    return same;
}

bool kiln_outputs_check(const kiln_outputs *outputs, kiln_error *error) {
    if (!outputs->pack || !*outputs->pack)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "no pack was named");
    if (outputs->embed && !outputs->header)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "to embed the pack, name a header");
    if (one_file(outputs->pack, outputs->depfile))
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "the pack and the depfile are one file");
    if (one_file(outputs->header, outputs->pack) || one_file(outputs->header, outputs->depfile))
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "the header needs a file of its own");
    return true;
}

/* How the inputs stand once the new pack is written. */
typedef struct review {
    const char *overwritten; /* an output that is one of them, or NULL */
    bool newer;              /* one is newer than the old pack */
    bool edited;             /* one is no longer what the build read */
} review;

static bool is_later(uv_timespec_t a, uv_timespec_t b) {
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

static review review_inputs(const kiln_outputs *self) {
    review found = {0};
    uv_stat_t pack, depfile, status;
    const bool has_pack = !kiln_file_stat(self->pack, &pack);
    const bool has_depfile = self->depfile && !kiln_file_stat(self->depfile, &depfile);
    kiln_buffer contents = {0};
    for (size_t i = 0; i < self->inputs->list.count; i++) {
        const kiln_input *input = &self->inputs->list.items[i];
        if (!kiln_input_exists(input) || kiln_file_stat(input->path, &status))
            continue;
        if (has_pack && kiln_same_file(&status, &pack))
            found.overwritten = self->pack;
        if (has_depfile && kiln_same_file(&status, &depfile))
            found.overwritten = self->depfile;
        found.newer |= has_pack && is_later(status.st_mtim, pack.st_mtim);
        found.edited |= kiln_is_regular(&status) &&
                        kiln_maybe_since(kiln_seconds(status.st_ctim), self->started) &&
                        !kiln_input_unchanged(input, &contents);
    }
    free(contents.items);
    return found;
}

/* Make and Ninja go by the pack's time. It must be before an edit that the pack lacks, and after
 * one that changed nothing, or they would ask again and again. */
static bool settle_inputs(const kiln_outputs *self, const char *pack, bool kept,
                          kiln_error *error) {
    const review found = review_inputs(self);
    if (found.overwritten)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "%s is an input of the build, so it is not written over",
                         found.overwritten);
    if (pack && found.edited)
        kiln_file_date(pack, self->started - KILN_COARSEST_FILE_TIME);
    else if (kept && found.newer)
        kiln_file_date(pack, self->started);
    return true;
}

static bool stage_depfile(const kiln_outputs *self, kiln_staged *staged, kiln_error *error) {
    kiln_strings paths = {0};
    for (size_t i = 0; i < self->inputs->list.count; i++)
        if (kiln_input_exists(&self->inputs->list.items[i]))
            KILN_PUSH(paths, kiln_path_plain(&staged->arena, self->inputs->list.items[i].path));
    kiln_sort_items(paths.items + 1, paths.count - 1, sizeof *paths.items, kiln_compare_strings);
    kiln_buffer text = {0};
    const bool good =
        kiln_depfile_text(kiln_path_plain(&staged->arena, self->pack), &paths, &text, error) &&
        kiln_check_written(
            kiln_stage_output(staged, self->depfile, &(kiln_span){text.items, text.count}, 1),
            self->depfile, error);
    free(text.items);
    free(paths.items);
    return good;
}

/* From the pack's two parts, or else from its file. */
static bool write_header(const kiln_outputs *self, const kiln_span *parts, kiln_error *error) {
    if (parts)
        return kiln_header_write(self->header, self->embed, parts, 2, error);
    kiln_bytes old = {0};
    const bool good =
        kiln_bytes_read(self->pack, &old, error) &&
        kiln_header_write(self->header, self->embed, &(kiln_span){old.data, old.size}, 1, error);
    kiln_bytes_free(&old);
    return good;
}

/* The pack is renamed last, so if the build is killed on the way, Make still finds work to do. */
bool kiln_outputs_write(const kiln_outputs *outputs, const kiln_written *pack, kiln_error *error) {
    kiln_staged new_pack = {0}, new_depfile = {0};
    const kiln_span *parts = pack ? (kiln_span[]){{pack->head.items, pack->head.count},
                                                  {pack->body.items, pack->body.count}}
                                  : NULL;
    const bool good =
        (!pack || kiln_check_written(kiln_stage_output(&new_pack, outputs->pack, parts, 2),
                                     outputs->pack, error)) &&
        (!outputs->depfile || stage_depfile(outputs, &new_depfile, error)) &&
        settle_inputs(outputs, pack ? new_pack.temporary.path : outputs->pack, !pack, error) &&
        (!outputs->header || write_header(outputs, parts, error)) &&
        kiln_check_written(kiln_staged_commit(&new_depfile), outputs->depfile, error) &&
        kiln_check_written(kiln_staged_commit(&new_pack), outputs->pack, error);
    kiln_staged_end(&new_pack);
    kiln_staged_end(&new_depfile);
    return good;
}
