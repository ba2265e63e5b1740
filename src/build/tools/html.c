/* Numbers are printed as integers, since a host's locale may give "%f" a decimal comma. */
#include "build/tools/html.h"

#include <inttypes.h>

const char *kiln_html_text(kiln_arena *arena, const char *text) {
    kiln_buffer out = {0};
    for (; *text; text++)
        kiln_print(&out, strchr("&<>\"'", *text) ? "&#%d;" : "%c", *text);
    const char *escaped = kiln_arena_string(arena, kiln_text(&out));
    free(out.items);
    return escaped;
}

const char *kiln_html_count(kiln_arena *arena, const char *digits) {
    const size_t length = strlen(digits);
    if (length > 13)
        return kiln_arena_print(arena, "<span title=\"%s\">%c.%.2s×10<sup>%zu</sup></span>", digits,
                                digits[0], digits + 1, length - 1);
    char *grouped = kiln_arena_new(arena, length, 2), *out = grouped;
    for (size_t i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return grouped;
}

const char *kiln_html_number(kiln_arena *arena, uint64_t number) {
    return kiln_html_count(arena, kiln_arena_print(arena, "%" PRIu64, number));
}

typedef struct unit {
    uint64_t size;
    const char *name;
} unit;

static const char *in_units(kiln_arena *arena, uint64_t amount, const unit *units, size_t count) {
    while (count > 1 && amount < units[count - 1].size)
        count--;
    const unit own = units[count - 1];
    const uint64_t tenths = (amount * 10 + own.size / 2) / own.size;
    if (count == 1 || tenths >= 1000)
        return kiln_arena_print(arena, "%" PRIu64 " %s", (amount + own.size / 2) / own.size,
                                own.name);
    return kiln_arena_print(arena, "%" PRIu64 ".%" PRIu64 " %s", tenths / 10, tenths % 10,
                            own.name);
}

const char *kiln_html_time(kiln_arena *arena, uint64_t microseconds) {
    static const unit units[] = {
        {1, "µs"}, {1000, "ms"}, {1000000, "s"}, {60000000, "min"}, {3600000000, "h"}};
    return in_units(arena, microseconds, units, KILN_COUNT_OF(units));
}

const char *kiln_html_size(kiln_arena *arena, uint64_t bytes) {
    static const unit units[] = {{1, "B"}, {1 << 10, "KiB"}, {1 << 20, "MiB"}, {1 << 30, "GiB"}};
    return in_units(arena, bytes, units, KILN_COUNT_OF(units));
}

const char *kiln_html_share(kiln_arena *arena, double fraction) {
    const unsigned percent = (unsigned)(fraction * 1000 + 5) / 10;
    return fraction > 0 && percent == 0     ? "&lt;1%"
           : fraction < 1 && percent == 100 ? "&gt;99%"
                                            : kiln_arena_print(arena, "%u%%", percent);
}

const char *kiln_html_length(kiln_arena *arena, double fraction) {
    const unsigned tenths = (unsigned)(fraction * 10000 + 5) / 10;
    return fraction > 0 && tenths < 8
               ? "3px"
               : kiln_arena_print(arena, "%u.%u%%", tenths / 10, tenths % 10);
}

void kiln_html_put_style(kiln_buffer *page) {
    static const char *const rules[] = {
        ":root{color-scheme:light dark;--page:#f6f4f0;--card:#fff;--ink:#211d1a;--soft:#6b635b;"
        "--line:#e7e2da;--track:#f1eee8;--naive:#c9c1b6;--reachable:#8793a8;--distinct:#3d6fb4;"
        "--used:#23946b;--time:#e07b28;--size:#3d6fb4;--waste:#cf4a4a}",
        "@media(prefers-color-scheme:dark){:root{--page:#161413;--card:#201d1b;--ink:#efeae3;"
        "--soft:#a69d92;--line:#36312d;--track:#2b2724;--naive:#5f584f;--reachable:#8793a8;"
        "--distinct:#6c9ee6;--used:#45bd90;--time:#f0944a;--size:#6c9ee6;--waste:#e87070}}",
        "*{box-sizing:border-box;print-color-adjust:exact}",
        "body{margin:0 auto;max-width:1180px;padding:40px 24px;background:var(--page);"
        "color:var(--ink);font:14px/1.5 system-ui,Inter,'Segoe UI',sans-serif;"
        "font-variant-numeric:tabular-nums}",
        "header p{margin:0;color:var(--time);font-weight:600;letter-spacing:.06em;font-size:12px;"
        "text-transform:uppercase}",
        "h1{margin:2px 0 10px;font-size:28px;line-height:1.2;letter-spacing:-.02em}",
        "h2{margin:0;font-size:19px;letter-spacing:-.01em}h3{margin:22px 0 8px;font-size:14px}",
        "nav{display:flex;flex-wrap:wrap;gap:4px 18px;margin-bottom:22px}nav a{color:var(--soft)}",
        "bdi,code{overflow-wrap:anywhere}small,.note,footer{color:var(--soft)}",
        ".note{margin:4px 0 14px;max-width:92ch}footer{margin-top:20px;font-size:12px}",
        "section,.tiles>div{background:var(--card);border:1px solid var(--line);"
        "border-radius:12px}",
        "section{margin-top:16px;padding:22px 24px;overflow-x:auto}",
        ".tiles{display:grid;grid-template-columns:repeat(auto-fit,minmax(160px,1fr));gap:12px}",
        ".tiles>div{padding:14px 16px}.tiles span.label{color:var(--soft)}",
        ".tiles b{display:block;font-size:24px;letter-spacing:-.02em;white-space:nowrap;"
        "font-variant-numeric:normal}",
        ".tiles b.long{font-size:15px;line-height:36px}.tiles small{display:block}",
        "sup{line-height:0}",
        "table{width:100%;border-collapse:collapse;table-layout:fixed}section>table,"
        "section>details>table{min-width:760px}",
        "th,td{padding:8px 22px 8px 0;text-align:left;border-top:1px solid var(--line)}",
        "th:last-child,td:last-child{padding-right:0}tbody th{font-weight:600}",
        "thead th{border:0;padding-top:0;color:var(--soft);font-size:12px;font-weight:500}",
        "th small{display:block;font-weight:400}",
        ".bar{display:block;height:8px;border-radius:4px;background:var(--track)}",
        ".bar i{display:block;height:100%;border-radius:4px;background:var(--hue)}",
        ".meter{display:flex;justify-content:space-between;gap:8px;white-space:nowrap}",
        ".funnel{display:grid;grid-template-columns:64px 1fr minmax(76px,auto);gap:0 10px;"
        "align-items:center;font-size:12px}",
        ".funnel data{text-align:right;white-space:nowrap}.funnel small{font-size:12px}",
        ".naive{--hue:var(--naive)}.reachable{--hue:var(--reachable)}"
        ".distinct{--hue:var(--distinct)}.used{--hue:var(--used)}.time{--hue:var(--time)}"
        ".size{--hue:var(--size)}.waste{--hue:var(--waste)}",
        ".stack{display:flex;gap:2px;height:22px;margin:12px 0 8px;border-radius:6px;"
        "overflow:hidden}.stack i{background:var(--hue)}",
        ".legend{display:flex;flex-wrap:wrap;gap:4px 22px}",
        ".legend>span:before{content:'';display:inline-block;width:10px;height:10px;"
        "margin-right:6px;border-radius:3px;background:var(--hue)}",
        ".pair{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(420px,100%),1fr));"
        "gap:0 40px}",
        ".columns{display:flex;align-items:flex-end;gap:3px;height:96px;"
        "border-bottom:1px solid var(--soft)}",
        ".columns i{flex:1;border-radius:3px 3px 0 0;background:var(--hue)}",
        ".axis{display:flex;justify-content:space-between;color:var(--soft);font-size:12px}",
        "code{display:inline-block;margin:2px 4px 1px 0;padding:0 6px;border-radius:4px;"
        "background:var(--track);font:11px/18px ui-monospace,Menlo,Consolas,monospace}",
        "td>small{margin-left:4px}",
        "summary{padding:10px 0;border-top:1px solid var(--line);color:var(--soft);"
        "cursor:pointer}"};
    kiln_put_text(page, "<style>\n");
    for (size_t i = 0; i < KILN_COUNT_OF(rules); i++)
        kiln_print(page, "%s\n", rules[i]);
    kiln_put_text(page, "</style>\n");
}
