#include "overlay.h"

#include <stdio.h>

enum {
    PANEL_TOP = HEIGHT - 148,
    PLOT_LEFT = 74,
    PLOT_RIGHT = 830,
    PLOT_TOP = PANEL_TOP + 34,
    PLOT_BOTTOM = HEIGHT - 24,
    LINE = 17
};

typedef struct tint {
    float r, g, b, a;
} tint;

static const tint white = {1, 1, 1, 0.95f}, grey = {0.78f, 0.8f, 0.9f, 0.85f};
static const tint tints[STRATEGY_COUNT] = {{1, 0.52f, 0.3f, 1}, {0.35f, 0.93f, 0.82f, 1}};
static const char *const names[STRATEGY_COUNT] = {"compile on first use", "shaderkiln"};

static void add_quad(world *w, const stbtt_aligned_quad *q, tint color) {
    *world_add(w, LAYER_OVERLAY, PIPELINE_OVERLAY, MESH_RECTANGLE) =
        (object){.rows = {{q->x0, q->y0, q->x1, q->y1},
                          {q->s0, q->t0, q->s1, q->t1},
                          {color.r, color.g, color.b, color.a}}};
}

static void add_box(world *w, float left, float top, float right, float bottom, tint color) {
    add_quad(w, &(stbtt_aligned_quad){left, top, 1, 1, right, bottom, 1, 1}, color);
}

/* Returns where the text ends. */
static float add_text(world *w, const stbtt_packedchar *glyphs, float left, float y, tint color,
                      const char *text) {
    float x = left;
    for (; *text; text++) {
        stbtt_aligned_quad quad;
        if (*text == '\n') {
            x = left;
            y += LINE;
        } else if (*text >= ' ' && *text < ' ' + GLYPHS) {
            stbtt_GetPackedQuad(glyphs, FONT_SIZE, FONT_SIZE, *text - ' ', &x, &y, &quad, 1);
            add_quad(w, &quad, color);
        }
    }
    return x;
}

static tint faint(tint color, float alpha) {
    color.a = alpha;
    return color;
}

/* ---- The plot: seconds across, and frame time up, in powers of ten ---- */

typedef struct axes {
    float span_ms, low, high; /* the last two are logarithms */
} axes;

static axes fit_axes(const trace *traces) {
    float span = 1000, least = 10, most = 100;
    for (const trace *t = traces; t < traces + STRATEGY_COUNT; t++)
        for (uint32_t i = 0; i < t->plotted; i++) {
            span = fmaxf(span, t->start_ms[i] + t->frame_ms[i]);
            least = fminf(least, t->frame_ms[i]);
            most = fmaxf(most, t->frame_ms[i]);
        }
    return (axes){span, floorf(log10f(fmaxf(least, 0.1f))), log10f(most) + 0.15f};
}

static float across(const axes *a, double ms) {
    return PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) * (float)ms / a->span_ms;
}

static float up(const axes *a, float ms) {
    return PLOT_BOTTOM -
           (PLOT_BOTTOM - PLOT_TOP) * fmaxf(log10f(ms) - a->low, 0) / (a->high - a->low);
}

static void add_grid(world *w, const stbtt_packedchar *small, const axes *a) {
    char label[32];
    for (int power = (int)a->low; (float)power < a->high; power++) {
        const float ms = powf(10, (float)power), y = roundf(up(a, ms));
        snprintf(label, sizeof label, "%g %s", ms < 999 ? ms : ms / 1000, ms < 999 ? "ms" : "s");
        add_box(w, PLOT_LEFT, y, PLOT_RIGHT, y + 1, faint(white, 0.13f));
        add_text(w, small, 22, y + 4, grey, label);
    }
    const int step = 1 + (int)(a->span_ms / 12000);
    for (int second = 0; (float)second * 1000 < a->span_ms * 0.98f; second += step) {
        snprintf(label, sizeof label, "%d s", second);
        add_text(w, small, across(a, second * 1000.0), PLOT_BOTTOM + 16, grey, label);
    }
}

/* Each frame is a step as wide as it lasted. Frames that share a pixel show their worst. */
static void add_trace(world *w, const axes *a, const trace *t, tint color) {
    float left = PLOT_LEFT, last = 0, worst = 0;
    for (uint32_t i = 0; i < t->plotted; i++) {
        const bool final = i + 1 == t->plotted;
        const float right = across(a, final ? t->start_ms[i] + t->frame_ms[i] : t->start_ms[i + 1]);
        worst = fmaxf(worst, t->frame_ms[i]);
        if (right - left < 2 && !final)
            continue;
        const float y = up(a, worst), before = last > 0 ? last : y;
        add_box(w, left, y, right, PLOT_BOTTOM, faint(color, 0.13f));
        add_box(w, left, y - 1, right, y + 1, color);
        add_box(w, left - 0.75f, fminf(y, before) - 1, left + 0.75f, fmaxf(y, before) + 1, color);
        left = right;
        last = y;
        worst = 0;
    }
}

static void add_plot(world *w, const overlay *o) {
    const stbtt_packedchar *small = o->type->glyphs[0];
    const axes a = fit_axes(o->traces);
    float x = add_text(w, small, 22, PANEL_TOP + 21, white, "Frame time") + 26;
    add_grid(w, small, &a);
    for (int how = 0; how < STRATEGY_COUNT; how++) {
        const trace *t = &o->traces[how];
        char legend[96];
        if (!t->plotted)
            continue;
        add_trace(w, &a, t, tints[how]);
        snprintf(legend, sizeof legend, "%s: worst %.*f ms", names[how], t->worst_ms < 20,
                 t->worst_ms);
        add_box(w, x, PANEL_TOP + 15, x + 16, PANEL_TOP + 18, tints[how]);
        x = add_text(w, small, x + 22, PANEL_TOP + 21, tints[how], legend) + 26;
    }
    const double ready_ms = o->traces[WITH_SHADERKILN].ready_ms;
    if (ready_ms > 0) {
        const float at = roundf(across(&a, ready_ms));
        add_box(w, at, PLOT_TOP, at + 1, PLOT_BOTTOM, faint(white, 0.6f));
        add_text(w, small, at + 5, PLOT_TOP + 26, white, "ready");
    }
}

static void add_status(world *w, const overlay *o) {
    const kiln_progress *p = &o->progress;
    const tint color = tints[o->running];
    char text[160];
    add_text(w, o->type->glyphs[1], 22, 40, white, names[o->running]);
    if (!p->total)
        snprintf(text, sizeof text, "about to meet water, characters and fog");
    else if (p->ready)
        snprintf(text, sizeof text, "%u pipelines, all live", p->total);
    else
        snprintf(text, sizeof text, "warming %u of %u pipelines; drawing fallbacks", p->warmed,
                 p->total);
    add_text(w, o->type->glyphs[0], 23, 60, color, text);
    if (p->total && !p->ready) {
        add_box(w, 23, 68, 303, 71, faint(white, 0.25f));
        add_box(w, 23, 68, 23 + 280 * p->fraction, 71, color);
    }
}

void overlay_add(world *w, const overlay *o) {
    char counters[512];
    add_box(w, 0, PANEL_TOP, WIDTH, HEIGHT, (tint){0.02f, 0.025f, 0.06f, 0.74f});
    add_plot(w, o);
    add_status(w, o);
    kiln_draw_stats_format(o->stats, counters, sizeof counters);
    add_text(w, o->type->glyphs[0], PLOT_RIGHT + 30, PANEL_TOP + 21, white, o->device);
    add_text(w, o->type->glyphs[0], PLOT_RIGHT + 30, PANEL_TOP + 26 + LINE, grey, counters);
}
