#include "build/problems.h"

#include "build/report.h"
#include "build/variants/count.h"
#include "build/variants/explain.h"

enum {
    MAX_SHADERS_NOTED = 4
};

static kiln_digest key_of(const kiln_diagnostic *diagnostic) {
    const kiln_digest parts[] = {kiln_string_key(diagnostic->file),
                                 kiln_string_key(diagnostic->message),
                                 {diagnostic->line, diagnostic->severity}};
    return kiln_hash128(parts, sizeof parts);
}

kiln_problem *kiln_problem_find(kiln_problems *problems, const kiln_diagnostic *diagnostic) {
    const uint32_t past_limit = KILN_MAX_PROBLEMS * 2;
    const bool room = problems->counts[diagnostic->severity] < KILN_MAX_PROBLEMS;
    const size_t known = problems->index.count;
    const uint32_t at = kiln_map_add(&problems->index, key_of(diagnostic),
                                     room ? problems->list.count : past_limit);
    problems->counts[diagnostic->severity] += problems->index.count > known;
    if (at == past_limit)
        return NULL;
    if (at == problems->list.count) {
        kiln_diagnostic copy = *diagnostic;
        copy.file = kiln_arena_string(&problems->arena, copy.file);
        copy.message = kiln_arena_string(&problems->arena, copy.message);
        KILN_PUSH(problems->list, (kiln_problem){.diagnostic = copy});
    }
    return &problems->list.items[at];
}

void kiln_problem_widen(kiln_problems *problems, kiln_problem *problem, kiln_node variants,
                        kiln_node hidden) {
    kiln_diagram *diagram = &problems->recipe->space.diagram;
    problem->variants = kiln_node_or(diagram, problem->variants, variants);
    problem->hidden = kiln_node_or(diagram, problem->hidden, hidden);
}

void kiln_problem_add(kiln_problems *problems, const char *file, kiln_place place,
                      kiln_node variants, kiln_node hidden, const char *format, ...) {
    kiln_arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *message = kiln_arena_vprint(&arena, format, arguments);
    va_end(arguments);
    kiln_problem *problem =
        kiln_problem_find(problems, &(kiln_diagnostic){KILN_SEVERITY_ERROR, file, place.line,
                                                       place.column, message, ""});
    if (problem)
        kiln_problem_widen(problems, problem, variants, hidden);
    kiln_arena_free(&arena);
}

static void add_notes(kiln_problems *problems, const kiln_problem *problem, const char *manifest,
                      kiln_buffer *notes) {
    kiln_recipe *recipe = problems->recipe;
    kiln_diagram *diagram = &recipe->space.diagram;
    const kiln_node variants = kiln_node_and(diagram, problem->variants, problems->wanted);
    const char *total = kiln_count_set(&problems->arena, diagram, problems->wanted);
    if (variants == KILN_NEVER || !strcmp(total, "1"))
        return;
    const bool fails = problem->diagnostic.severity == KILN_SEVERITY_ERROR;
    kiln_print(notes, "%s  %s %s of %s variants of '%s'", notes->count ? "\n" : "",
               fails ? "fails in" : "in", kiln_count_set(&problems->arena, diagram, variants),
               total, recipe->shader.name);
    const kiln_node spared = kiln_node_except(diagram, problems->wanted,
                                              kiln_node_or(diagram, variants, problem->hidden));
    if (spared == KILN_NEVER) {
        kiln_put_text(notes, ": whatever the features");
        return;
    }
    const kiln_explanation why = kiln_explain(recipe, variants, spared, &problems->arena);
    kiln_print(notes, ": whenever %s", why.condition);
    /* A rule would also exclude variants that have not been tried. */
    if (fails && why.rule && problems->wanted == recipe->space.reachable)
        kiln_print(notes, "\n  if that is never wanted, add to %s:  %s", manifest, why.rule);
}

typedef struct merged_problem {
    kiln_diagnostic diagnostic;
    kiln_buffer notes;
    uint32_t shaders;
} merged_problem;

static int compare_places(const void *a, const void *b) {
    const kiln_diagnostic *first = &((const merged_problem *)a)->diagnostic;
    const kiln_diagnostic *second = &((const merged_problem *)b)->diagnostic;
    const int by_file = strcmp(first->file, second->file);
    if (first->severity != second->severity || by_file)
        return first->severity != second->severity ? KILN_ORDER(first->severity, second->severity)
                                                   : by_file;
    if (first->line != second->line || first->column != second->column)
        return KILN_ORDER((uint64_t)first->line << 32 | first->column,
                          (uint64_t)second->line << 32 | second->column);
    return strcmp(first->message, second->message);
}

static void report_overflow(kiln_problems *problems, const char *manifest,
                            const kiln_reporter *reporter, kiln_error *error) {
    const kiln_recipe *recipe = problems->recipe;
    for (kiln_severity severity = 0; severity <= KILN_SEVERITY_ERROR; severity++) {
        if (problems->counts[severity] <= KILN_MAX_PROBLEMS)
            continue;
        const char *message = kiln_arena_print(
            &problems->arena, "'%s' has %u more %s", recipe->shader.name,
            problems->counts[severity] - KILN_MAX_PROBLEMS, severity ? "errors" : "warnings");
        kiln_report(reporter,
                    &(kiln_diagnostic){severity, manifest, recipe->place.line, 0, message, ""},
                    KILN_ERROR_COMPILE, error);
    }
}

void kiln_problems_report(kiln_problems *const *shaders, size_t count, const char *manifest,
                          const kiln_reporter *reporter, kiln_error *error) {
    KILN_LIST(merged_problem) merged = {0};
    kiln_map index = {0};
    for (size_t s = 0; s < count; s++) {
        for (size_t i = 0; i < shaders[s]->list.count; i++) {
            const kiln_problem *problem = &shaders[s]->list.items[i];
            const uint32_t at = kiln_map_add(&index, key_of(&problem->diagnostic), merged.count);
            if (at >= merged.count)
                KILN_PUSH(merged, (merged_problem){.diagnostic = problem->diagnostic});
            if (merged.items[at].shaders++ < MAX_SHADERS_NOTED)
                add_notes(shaders[s], problem, manifest, &merged.items[at].notes);
        }
    }
    KILN_SORT(merged, compare_places);
    for (size_t i = 0; i < merged.count; i++) {
        merged_problem *problem = &merged.items[i];
        if (problem->shaders > MAX_SHADERS_NOTED && problem->notes.count)
            kiln_print(&problem->notes, "\n  and in %u more shaders",
                       problem->shaders - MAX_SHADERS_NOTED);
        problem->diagnostic.notes = kiln_text(&problem->notes);
        /* What is blamed on the manifest, such as a file that is not there, is its mistake. */
        const bool of_manifest = !strcmp(problem->diagnostic.file, manifest);
        kiln_report(reporter, &problem->diagnostic,
                    of_manifest ? KILN_ERROR_MANIFEST : KILN_ERROR_COMPILE, error);
        free(problem->notes.items);
    }
    for (size_t s = 0; s < count; s++)
        report_overflow(shaders[s], manifest, reporter, error);
    free(merged.items);
    kiln_map_free(&index);
}

void kiln_problems_free(kiln_problems *problems) {
    free(problems->list.items);
    kiln_map_free(&problems->index);
    kiln_arena_free(&problems->arena);
}
