#include "build/compile/wgsl_syntax.h"

#include "build/expand/spacing.h"

/* Marks the angle brackets of templates, which nest like the other brackets. */
enum {
    TEMPLATE = 0x100
};

/* Copies the tokens, splitting the ">>" and ">=" that close templates. */
static void mark_templates(kiln_wgsl_module *module, const kiln_tokens *tokens) {
    kiln_numbers open = {0}; /* the depth of round brackets at each open template */
    uint32_t depth = 0;
    KILN_ROOM(module->tokens, tokens->count);
    for (size_t i = 0; i < tokens->count; i++) {
        kiln_token token = tokens->items[i];
        depth += kiln_is(token.symbol, "(") || kiln_is(token.symbol, "[");
        depth -= kiln_is(token.symbol, ")") || kiln_is(token.symbol, "]");
        /* A variable may share a type's name, and then its '<' never closes. */
        while (open.count && (KILN_LAST(open) > depth || strchr(";{", token.symbol->text[0])))
            open.count--;
        if (i && kiln_is(token.symbol, "<") && kiln_takes_template(tokens->items[i - 1].symbol)) {
            KILN_PUSH(open, depth);
            token.flags |= TEMPLATE;
        }
        while (token.symbol && token.symbol->text[0] == '>' && open.count &&
               KILN_LAST(open) == depth) {
            KILN_PUSH(module->tokens,
                      (kiln_token){kiln_symbol_of(&module->symbols, ">"), token.line, 0, TEMPLATE});
            token.symbol = kiln_symbol_of(&module->symbols, token.symbol->text + 1);
            open.count--;
        }
        if (token.symbol)
            KILN_PUSH(module->tokens, token);
    }
    free(open.items);
}

static bool at(const kiln_range *range, const char *text) {
    return !kiln_range_empty(*range) && kiln_is(range->first->symbol, text);
}

static bool skip(kiln_range *range, const char *text) {
    const bool found = at(range, text);
    if (found)
        range->first++;
    return found;
}

/* Takes tokens up to the first of `stops` outside brackets, or to a bracket that closes. */
static kiln_range take_until(kiln_range *range, const char *stops) {
    const kiln_token *start = range->first;
    for (size_t depth = 0, angles = 0; !kiln_range_empty(*range); range->first++) {
        const kiln_symbol *symbol = range->first->symbol;
        const int letter = symbol->length == 1 ? symbol->text[0] : ' ';
        const bool angle = !depth && range->first->flags & TEMPLATE;
        if (!depth &&
            (strchr(")]}", letter) || (!angles && strchr(stops, letter)) || letter == ';'))
            break;
        depth += strchr("([{", letter) != NULL;
        depth -= strchr(")]}", letter) != NULL;
        angles += angle && letter == '<';
        angles -= angle && letter == '>';
    }
    return (kiln_range){start, range->first};
}

/* Takes a bracketed group, if it comes next, and gives its inside. */
static kiln_range take_group(kiln_range *range, const char *open) {
    if (!skip(range, open))
        return (kiln_range){range->first, range->first};
    const kiln_token *start = range->first;
    do
        take_until(range, *open == '<' ? ">" : "");
    while (skip(range, ";"));
    const kiln_range inside = {start, range->first};
    range->first += !kiln_range_empty(*range);
    return inside;
}

static kiln_range take_attributes(kiln_range *range) {
    const kiln_token *start = range->first;
    while (range->end - range->first >= 2 && skip(range, "@")) {
        range->first++;
        take_group(range, "(");
    }
    return (kiln_range){start, range->first};
}

static void read_item(kiln_range *rest, kiln_wgsl_item *item) {
    item->space = take_group(rest, "<");
    if (kiln_range_empty(*rest))
        return;
    item->name = rest->first++;
    if (kiln_is(item->keyword, "struct")) {
        item->fields = take_group(rest, "{");
    } else if (kiln_is(item->keyword, "fn")) {
        item->fields = take_group(rest, "(");
        if (skip(rest, "->")) {
            item->result_attributes = take_attributes(rest);
            item->type = take_until(rest, "{@");
        }
        take_attributes(rest);
        item->value = take_group(rest, "{");
    } else {
        if (skip(rest, ":"))
            item->type = take_until(rest, "=");
        if (skip(rest, "="))
            item->value = take_until(rest, "");
    }
}

void kiln_wgsl_parse(kiln_wgsl_module *module, const char *text, size_t size) {
    *module = (kiln_wgsl_module){0};
    kiln_symbols_init(&module->symbols);
    kiln_tokens tokens = {0};
    kiln_lex(&module->symbols, text, size, KILN_WGSL, &tokens);
    mark_templates(module, &tokens);
    free(tokens.items);

    kiln_range rest = {module->tokens.items, module->tokens.items + module->tokens.count};
    while (rest.end - rest.first >= 2) {
        kiln_wgsl_item item = {.attributes = take_attributes(&rest)};
        if (rest.end - rest.first < 2)
            break;
        item.keyword = rest.first++->symbol;
        if (kiln_is_among(item.keyword, " struct fn var const override alias ")) {
            read_item(&rest, &item);
            if (!item.name)
                break;
            kiln_map_add(&module->index, kiln_symbol_key(item.name->symbol), module->items.count);
            KILN_PUSH(module->items, item);
        } else if (!kiln_is(item.keyword, ";")) {
            take_until(&rest, "");
        }
    }
}

void kiln_wgsl_free(kiln_wgsl_module *module) {
    kiln_symbols_free(&module->symbols);
    free(module->tokens.items);
    free(module->items.items);
    kiln_map_free(&module->index);
}

kiln_wgsl_item *kiln_wgsl_find(const kiln_wgsl_module *module, const kiln_symbol *name) {
    const uint32_t index = kiln_map_get(&module->index, kiln_symbol_key(name));
    return index == KILN_NONE ? NULL : &module->items.items[index];
}

kiln_range kiln_wgsl_next_argument(kiln_range *list) {
    const kiln_range argument = take_until(list, ",");
    if (!kiln_range_empty(*list))
        list->first++;
    return argument;
}

bool kiln_wgsl_next_field(kiln_range *fields, kiln_wgsl_item *field) {
    kiln_range rest = kiln_wgsl_next_argument(fields);
    *field = (kiln_wgsl_item){.attributes = take_attributes(&rest)};
    if (rest.end - rest.first < 3)
        return false;
    field->name = rest.first;
    field->type = (kiln_range){rest.first + 2, rest.end};
    return true;
}

bool kiln_wgsl_attribute(kiln_range attributes, const char *name, kiln_range *arguments) {
    while (skip(&attributes, "@")) {
        const bool found = kiln_is(attributes.first++->symbol, name);
        const kiln_range inside = take_group(&attributes, "(");
        if (found && arguments)
            *arguments = inside;
        if (found)
            return true;
    }
    return false;
}
