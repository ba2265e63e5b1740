#include "build/tools/scan.h"

#include "build/base/files.h"
#include "build/expand/expand.h"

#define COMPARISONS " == != < <= > >= "

typedef struct kiln_scan_block {
    const kiln_symbol *present, *absent; /* the macro of a plain #ifdef or #ifndef, or NULL */
    bool dead;                           /* under #if 0 */
} block;

/* A directive: its name, and what follows up to `end`. */
typedef struct directive {
    kiln_scan *scan;
    const kiln_source *source;
    kiln_dialect dialect;
    uint32_t depth;
    const kiln_token *name, *end;
} directive;

static void scan_file(kiln_scan *scan, const kiln_source *source, kiln_dialect dialect,
                      uint32_t depth);

static kiln_guess *guess_for(kiln_scan *scan, const kiln_symbol *name) {
    const uint32_t at = kiln_map_add(&scan->index, kiln_symbol_key(name), scan->guesses.count);
    if (at == scan->guesses.count)
        KILN_PUSH(scan->guesses, (kiln_guess){.name = name});
    return &scan->guesses.items[at];
}

static bool is_dead(const kiln_scan *scan) {
    return scan->blocks.count && KILN_LAST(scan->blocks).dead;
}

static kiln_guess *note_test(const directive *at, const kiln_symbol *name) {
    kiln_scan *scan = at->scan;
    kiln_guess *guess = guess_for(scan, name);
    const kiln_symbol *under = NULL;
    for (size_t i = 0; i < scan->blocks.count; i++) {
        const kiln_symbol *guard = scan->blocks.items[i].present;
        under = guard && guard != name && (!guess->file || guard == guess->under) ? guard : under;
    }
    guess->under = under;
    if (!guess->file) {
        guess->file = at->source->name;
        guess->line = at->name->line;
    }
    return guess;
}

/* The token at an offset, if the directive reaches that far. */
static const kiln_symbol *symbol_at(const directive *at, const kiln_token *token, ptrdiff_t step) {
    return step > at->name - token && step < at->end - token ? token[step].symbol : NULL;
}

static bool is_at(const directive *at, const kiln_token *token, ptrdiff_t step, const char *words) {
    return symbol_at(at, token, step) && kiln_is_among(token[step].symbol, words);
}

/* `side` is 1 where the comparison follows the macro, and -1 where it comes before. */
static void note_comparison(const directive *at, const kiln_token *token, ptrdiff_t side) {
    const bool negative = side > 0 ? is_at(at, token, 2, " - ") : is_at(at, token, -3, " - ");
    const kiln_symbol *other = symbol_at(at, token, side * 2 + (negative && side > 0));
    uint32_t number;
    if (!other || !is_at(at, token, side, COMPARISONS))
        return;
    if (other->kind == KILN_WORD && side > 0) {
        guess_for(at->scan, other);
        kiln_guess *guess = guess_for(at->scan, token->symbol);
        KILN_PUSH(guess->names, other);
    } else if (kiln_parse_integer(other->text, &number) && number < INT32_MAX) {
        kiln_guess *guess = guess_for(at->scan, token->symbol);
        const int32_t bound = negative ? -(int32_t)number : (int32_t)number;
        KILN_PUSH(guess->numbers, bound + is_at(at, token, side, side > 0 ? " > <= " : " < >= "));
    }
}

static void scan_condition(const directive *at) {
    for (const kiln_token *token = at->name + 1; token < at->end; token++) {
        const kiln_symbol *left = symbol_at(at, token, -2);
        const bool is_value = is_at(at, token, -1, COMPARISONS) && left && left->kind == KILN_WORD;
        if (token->symbol->kind != KILN_WORD || is_at(at, token, 1, " ( ") || is_value)
            continue;
        kiln_guess *guess = note_test(at, token->symbol);
        if (is_at(at, token, -1, " defined ") ||
            (is_at(at, token, -1, " ( ") && is_at(at, token, -2, " defined ")))
            continue;
        guess->valued = true;
        note_comparison(at, token, 1);
        note_comparison(at, token, -1);
    }
}

/* The macro of "X", "defined X" or "defined(X)" that runs from `first` to the directive's end. */
static const kiln_symbol *lone_macro(const directive *at, const kiln_token *first) {
    const ptrdiff_t count = at->end - first;
    const bool asks = is_at(at, first, 0, " defined ");
    return asks && (count == 2 || count == 4) ? first[count / 2].symbol
           : count == 1                       ? first->symbol
                                              : NULL;
}

static void scan_branch(const directive *at) {
    kiln_scan *scan = at->scan;
    const kiln_symbol *word = at->name->symbol;
    if (kiln_is_among(word, " elif else endif ") && scan->blocks.count)
        scan->blocks.count--;
    if (kiln_is(word, "endif"))
        return;
    const bool turned = is_at(at, at->name, 1, " ! ");
    const kiln_symbol *lone = lone_macro(at, at->name + 1 + turned);
    block fresh = {.dead = is_dead(scan) || (lone && !turned && kiln_is(lone, "0"))};
    if (lone && lone->kind == KILN_WORD)
        *(turned || kiln_is(word, "ifndef") ? &fresh.absent : &fresh.present) = lone;
    if (!fresh.dead && kiln_is_among(word, " if elif "))
        scan_condition(at);
    else if (!fresh.dead && (fresh.absent || fresh.present) && !kiln_is(word, "else"))
        note_test(at, lone);
    KILN_PUSH(scan->blocks, fresh);
}

static void scan_define(const directive *at) {
    kiln_scan *scan = at->scan;
    const kiln_symbol *name = symbol_at(at, at->name, 1);
    if (!name)
        return;
    kiln_guess *guess = guess_for(scan, name);
    if (scan->blocks.count && KILN_LAST(scan->blocks).absent == name && at->end - at->name == 3)
        guess->preset = at->name[2].symbol->text;
    else
        guess->defined = true;
}

static const kiln_source *open_in(const directive *at, const char *folder, const char *name) {
    const kiln_source *source = kiln_source_open(
        at->scan->sources, kiln_path_join(&at->scan->draft->arena, folder, name), at->dialect);
    return source->status ? NULL : source;
}

static const kiln_source *find_include(const directive *at, const char *name, bool quoted) {
    kiln_draft *draft = at->scan->draft;
    const kiln_strings *others = at->scan->folders;
    const kiln_source *found = quoted ? open_in(at, at->source->folder, name) : NULL;
    for (size_t i = 0; !found && i < draft->includes.count; i++)
        found = open_in(at, draft->includes.items[i], name);
    for (size_t i = 0; !found && i < others->count; i++)
        if ((found = open_in(at, others->items[i], name)))
            KILN_PUSH(draft->includes, others->items[i]);
    return found;
}

static void scan_include(const directive *at) {
    kiln_buffer text = {0};
    kiln_spell(at->name + 1, (size_t)(at->end - at->name - 1), &text);
    if (text.count > 2 && strchr("\"<", text.items[0])) {
        KILN_LAST(text) = 0;
        const kiln_source *found = find_include(at, text.items + 1, text.items[0] == '"');
        if (found) {
            kiln_map_add(at->scan->included, found->identity, 0);
            scan_file(at->scan, found, at->dialect, at->depth + 1);
        } else {
            kiln_draft_say(at->scan->draft, KILN_SEVERITY_WARNING, at->source->name, at->name->line,
                           "cannot find '%s', so its macros are missed; name its folder with -I",
                           text.items + 1);
        }
    }
    free(text.items);
}

static void scan_directive(const directive *at) {
    const kiln_symbol *word = at->name->symbol;
    if (kiln_is_among(word, KILN_CONDITIONALS))
        scan_branch(at);
    else if (!is_dead(at->scan) && kiln_is(word, "define"))
        scan_define(at);
    else if (!is_dead(at->scan) && kiln_is(word, "include"))
        scan_include(at);
}

/* Finds a uniform, input or output that no layout qualifier gives a place. */
typedef struct statement {
    int parentheses;
    bool placed;
} statement;

static void scan_code(kiln_scan *scan, statement *state, const kiln_token *token,
                      const kiln_token *end) {
    const kiln_symbol *symbol = token->symbol;
    state->parentheses += kiln_is(symbol, "(") - kiln_is(symbol, ")");
    if (kiln_is_among(symbol, " ; } "))
        *state = (statement){0};
    state->placed |= kiln_is_among(symbol, " location binding push_constant ");
    scan->needs_auto_bind |= !state->parentheses && !state->placed && token + 1 < end &&
                             kiln_is_among(symbol, " uniform buffer in out ") &&
                             token[1].symbol->kind == KILN_WORD &&
                             strncmp(token[1].symbol->text, "gl_", 3) != 0;
}

static void scan_file(kiln_scan *scan, const kiln_source *source, kiln_dialect dialect,
                      uint32_t depth) {
    const struct kiln_lexed *lexed = &source->lexed[dialect];
    const size_t visits = scan->visited.count;
    if (depth > KILN_MAX_INCLUDE_DEPTH ||
        kiln_map_add(&scan->visited, source->identity, visits) != visits)
        return;
    uint32_t line;
    const char *mistake = kiln_lexed_mistake(lexed, &line);
    if (mistake) {
        kiln_draft_say(scan->draft, KILN_SEVERITY_ERROR, source->name, line, "%s", mistake);
        return;
    }
    statement state = {0};
    const kiln_token *end = lexed->tokens.items + lexed->tokens.count;
    for (const kiln_token *token = lexed->tokens.items, *next; token < end; token = next) {
        const bool starts = kiln_starts_directive(token);
        for (next = token + 1; starts && next < end && !(next->flags & KILN_LINE_START);)
            next++;
        if (next > token + 1)
            scan_directive(&(directive){scan, source, dialect, depth, token + 1, next});
        else if (!is_dead(scan))
            scan_code(scan, &state, token, end);
        if (scan->blocks.count > KILN_MAX_IF_DEPTH) {
            kiln_draft_say(scan->draft, KILN_SEVERITY_ERROR, source->name, token->line,
                           "#if is nested more than %d deep", KILN_MAX_IF_DEPTH);
            scan->blocks.count = 0;
            return;
        }
    }
}

void kiln_scan_file(kiln_scan *scan, const kiln_source *source, kiln_dialect dialect) {
    scan->blocks.count = 0;
    scan_file(scan, source, dialect, 0);
}

void kiln_scan_free(kiln_scan *scan) {
    for (size_t i = 0; i < scan->guesses.count; i++) {
        free(scan->guesses.items[i].numbers.items);
        free(scan->guesses.items[i].names.items);
    }
    free(scan->guesses.items);
    free(scan->blocks.items);
    kiln_map_free(&scan->index);
    kiln_map_free(&scan->visited);
}

bool kiln_scan_is_feature(const kiln_scan *scan, const kiln_symbol *name) {
    const kiln_guess *guess =
        &scan->guesses.items[kiln_map_get(&scan->index, kiln_symbol_key(name))];
    const bool built_in = kiln_is_reserved(name) || !strncmp(name->text, "__", 2) ||
                          kiln_is_among(name, " VULKAN true false ");
    return guess->file && !guess->defined && (!guess->preset || guess->valued) && !built_in &&
           !kiln_draft_defines(scan->draft, name->text);
}

static int compare_numbers(const void *a, const void *b) {
    return KILN_ORDER(*(const int32_t *)a, *(const int32_t *)b);
}

static void add_value(kiln_strings *values, kiln_map *seen, const char *value) {
    if (kiln_map_add(seen, kiln_string_key(value), values->count) == values->count)
        KILN_PUSH(*values, value);
}

void kiln_guess_values(const kiln_scan *scan, kiln_guess *guess, kiln_strings *values) {
    kiln_strings names = {0};
    kiln_map named = {0}, seen = {0};
    values->count = 0;
    for (size_t i = 0; i < guess->names.count; i++)
        if (!kiln_scan_is_feature(scan, guess->names.items[i]))
            add_value(&names, &named, guess->names.items[i]->text);
    if (guess->valued && guess->preset)
        add_value(values, &seen, guess->preset);
    if (guess->valued && names.count + values->count < 2)
        add_value(values, &seen, "0");
    KILN_SORT(guess->numbers, compare_numbers);
    for (size_t i = 0; i < guess->numbers.count; i++)
        add_value(values, &seen,
                  kiln_arena_print(&scan->draft->arena, "%d", guess->numbers.items[i]));
    for (size_t i = 0; i < names.count; i++)
        add_value(values, &seen, names.items[i]);
    if (values->count == 1)
        add_value(values, &seen, strcmp(values->items[0], "1") ? "1" : "0");
    free(names.items);
    kiln_map_free(&named);
    kiln_map_free(&seen);
}
