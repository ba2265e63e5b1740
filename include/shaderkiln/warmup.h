/* Warming pipelines: they compile under a frame budget, and a catalog's go live together.
 *
 *     warmup = kiln_warmup_create(&(kiln_warmup_desc){.backend = backend, .workers = 4}, &error);
 *     catalog = kiln_catalog_create(warmup, &error);
 *     const kiln_catalog_desc desc = {.pack = pack, .items = items, .item_count = count};
 *     kiln_catalog_begin(catalog, &desc, &ticket, &error);
 *
 *     each frame:  kiln_warmup_frame(warmup, KILN_UNLIMITED, NULL, &error);
 *     each draw:   kiln_pipeline pipeline = kiln_resolve(kiln_catalog_table(catalog), item);
 *
 * Threads. The thread that creates a warm-up owns it. A call is for the owner unless it says "any
 * thread"; on another thread it fails with KILN_ERROR_ARGUMENT and does nothing.
 *
 * Boundaries. Calls marked "boundary" may change what a catalog resolves to. Make them between
 * frames, while no other thread resolves or finds.
 *
 * Callbacks on the owning thread may make any call but kiln_warmup_frame, kiln_catalog_wait and
 * kiln_warmup_destroy. The allocator, the clock, `record`, `supply` and a back end's `state_name`
 * may make none. */
#ifndef SHADERKILN_WARMUP_H
#define SHADERKILN_WARMUP_H

#include "backend.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_warmup kiln_warmup;
typedef struct kiln_catalog kiln_catalog;
typedef struct kiln_item kiln_item;

#define KILN_UNLIMITED INT64_MAX /* as a budget or a timeout */
#define KILN_MAX_WORKERS 256
#define KILN_MAX_ITEMS (1u << 24) /* in one catalog */

/* Names one generation of one catalog. It goes stale when the catalog is begun again or cancelled,
 * or the device is lost. A call with a stale, zeroed or foreign ticket does nothing and fails with
 * KILN_ERROR_STALE. */
typedef struct kiln_ticket {
    uint64_t issuer, generation;
} kiln_ticket;

/* ---- The warm-up ---- */

typedef enum kiln_warmup_mode {
    /* The budget is microseconds of driver time. Costs are measured, and kept in the back end's
     * storage; an item's own cost only says how it compares with others until then. */
    KILN_WARMUP_TIMED,
    /* The budget and the costs are weights, and no clock is read. The same calls start the same
     * items in the same frames. A frame waits for the priming draws that it makes. */
    KILN_WARMUP_DETERMINISTIC
} kiln_warmup_mode;

typedef enum kiln_event_kind {
    KILN_EVENT_READY,       /* the catalog went live */
    KILN_EVENT_FAILED,      /* an item did not compile */
    KILN_EVENT_MISS,        /* a pipeline outside the catalog was asked for; told once for each */
    KILN_EVENT_UNREFINED,   /* an item keeps its draft, which is correct but may draw more slowly */
    KILN_EVENT_DEVICE_LOST, /* the back end said so; as after kiln_warmup_detach */
    KILN_EVENT_UNRECORDED   /* the usage log lacks entries, for want of memory or a failed write */
} kiln_event_kind;

/* Valid during the call. */
typedef struct kiln_event {
    kiln_event_kind kind;
    kiln_catalog *catalog; /* NULL if it is about none */
    kiln_ticket ticket;
    uint32_t item;           /* or KILN_NO_ITEM */
    const char *message;     /* fit for a log: names the shader, features and state */
    const kiln_item *wanted; /* for kiln_catalog_add, if a miss has a variant; else NULL */
} kiln_event;

/* Where a usage log goes; usage.h has one for a file. `write` gets whole lines, on the owning
 * thread, at most once in a frame, wait, detach or destroy. After it fails it is not called again.
 */
typedef struct kiln_usage_sink {
    bool (*write)(void *user, const char *text, size_t size, kiln_error *error);
    void *user;
} kiln_usage_sink;

/* For development: gives a pack that holds one variant, and that outlives the warm-up, or NULL.
 * build.h has one that compiles it. It is called inside the call that lists the variant. */
typedef struct kiln_supplier {
    const kiln_pack *(*supply)(void *user, const char *shader, const char *features,
                               kiln_error *error);
    void *user;
} kiln_supplier;

typedef struct kiln_warmup_desc {
    const kiln_backend *backend; /* copied */
    kiln_warmup_mode mode;

    /* How many compiles may run at once. With 0 they run inside kiln_warmup_frame. Otherwise they
     * run through `submit`, or if that is NULL on this many threads of the warm-up's own. */
    uint32_t workers;
    /* Has the host's job system call `run(job)` once, on any thread, sooner or later. It is called
     * by the owner and from inside jobs. A job ends when the frame's budget or the queue does. */
    void (*submit)(void *user, void (*run)(void *job), void *job);

    /* Called inside kiln_warmup_frame and kiln_catalog_wait, never about a stale ticket. */
    void (*notify)(void *user, const kiln_event *event);
    int64_t (*clock)(void *user); /* monotonic microseconds, any thread; NULL for the system's */
    void *user;

    /* Priming draws hold up the frame even when workers compile. So in timed mode, with workers,
     * they get only this much of a frame's budget, or one draw if that is dearer. Default 4000. */
    uint32_t prime_budget_us;
    /* A pipeline that leaves use is destroyed this many frames later. Default 4. */
    uint32_t frames_in_flight;
    kiln_allocator allocator;

    /* Logs each pipeline of a pack that is resolved, found, missed or given as a fallback. */
    kiln_usage_sink record;
    /* Asked for each item that its pack was stripped of, unless the item is optional. */
    kiln_supplier supplier;
} kiln_warmup_desc;

KILN_API kiln_warmup *kiln_warmup_create(const kiln_warmup_desc *desc, kiln_error *error);

/* Waits for compiles that are running, saves if there is anything new, and destroys every catalog
 * and pipeline, so the device must be done with them. No callback follows. A job that the host has
 * yet to run must still be run: it only releases memory. Accepts NULL. */
KILN_API void kiln_warmup_destroy(kiln_warmup *warmup);

/* What happened since the last report, and what is left. */
typedef struct kiln_warmup_report {
    int64_t used;       /* of the budget: weights started, or microseconds measured */
    uint32_t warmed;    /* pipelines; a shared one counts once */
    uint32_t failed;    /* likewise */
    uint32_t overruns;  /* compiles or priming draws that cost more than a whole budget */
    uint32_t published; /* catalogs that went live */
    uint32_t misses;
    uint32_t pending; /* items still to warm and drafts still to refine; 0 when idle */
} kiln_warmup_report;

/* Boundary; call it once a frame. Starts items in order of priority, then of beginning, then of
 * their place in the catalog, and stops at the first that does not fit what is left of `budget`.
 * The budget covers all threads together until the next call: KILN_UNLIMITED keeps workers busy,
 * and 0 starts nothing. An item dearer than a whole positive budget starts alone in its frame.
 * Then it publishes each catalog whose items are all warm.
 *
 * Its own time does not depend on how much is queued. `report` may be NULL. A failed item is not
 * a failure of this call, but a lost device is. */
KILN_API bool kiln_warmup_frame(kiln_warmup *warmup, int64_t budget, kiln_warmup_report *report,
                                kiln_error *error);

/* Writes learned costs and the back end's caches to its storage. It can take many milliseconds.
 * Any thread, but not during kiln_warmup_detach, a loss of the device or kiln_warmup_destroy. */
KILN_API bool kiln_warmup_save(kiln_warmup *warmup, kiln_error *error);

/* Boundary; call it when the device is lost. Waits for running compiles and gives every pipeline
 * back, after which the back end may be destroyed. Tickets go stale and catalogs resolve to
 * nothing. From a callback, it takes effect when that frame or wait ends. */
KILN_API bool kiln_warmup_detach(kiln_warmup *warmup, kiln_error *error);

/* Carries on with another back end. Catalogs keep their tables' addresses; begin them again. */
KILN_API bool kiln_warmup_attach(kiln_warmup *warmup, const kiln_backend *backend,
                                 kiln_error *error);

/* Whether a catalog or a running compile still needs `pack`. Close it once this is false, or after
 * kiln_warmup_destroy. Any thread. */
KILN_API bool kiln_warmup_uses_pack(kiln_warmup *warmup, const kiln_pack *pack);

/* Makes the calling thread the owner, for hosts whose frames move between threads. The last owner
 * must be outside every call. */
KILN_API void kiln_warmup_claim(kiln_warmup *warmup);

/* ---- Catalogs ---- */

/* A catalog is the place that draws resolve through. It is empty until it is begun. */
KILN_API kiln_catalog *kiln_catalog_create(kiln_warmup *warmup, kiln_error *error);

/* Boundary. Does not wait for its compiles, and no event for it follows. Accepts NULL. */
KILN_API void kiln_catalog_destroy(kiln_catalog *catalog);

struct kiln_item {
    kiln_variant variant; /* without a pack, any numbers that the back end understands */
    uint32_t state;       /* render state, as the back end numbers it */
    int32_t cost;         /* positive; 1 will do in timed mode */
    /* If the pack was stripped of it, the item keeps its index but is empty: it resolves to
     * nothing, and asking for it is a miss. */
    bool optional;
    /* Drawn with until the catalog is ready; zeroed, the draw is skipped. One resolved from
     * another catalog is kept alive. The host's own must last until this catalog is ready. */
    kiln_pipeline fallback;
};

typedef struct kiln_catalog_desc {
    const kiln_pack *pack;  /* see kiln_warmup_uses_pack; NULL if the back end needs none */
    const kiln_item *items; /* copied; draws name them by index */
    uint32_t item_count;
    int32_t priority; /* higher goes first */
    const char *name; /* for the usage log; copied; may be NULL */
} kiln_catalog_desc;

/* Boundary. Starts a new generation and supersedes the last ticket. If the catalog is live, its
 * old items keep serving, under their old indices, until all the new ones are warm; otherwise it
 * resolves to the new fallbacks at once. Items with the same modules and state, in any catalog or
 * pack, compile once.
 *
 * No items, a cost below 1, a repeated variant and state, an unknown state, or a variant that the
 * pack lacks (but see `optional` and `supplier`) is an error, and nothing changes. Takes about 600
 * bytes an item. */
KILN_API bool kiln_catalog_begin(kiln_catalog *catalog, const kiln_catalog_desc *desc,
                                 kiln_ticket *ticket, kiln_error *error);

typedef struct kiln_progress {
    uint32_t total, warmed, failed; /* items */
    float fraction;                 /* warmed, by cost: 0 to 1 */
    bool ready;                     /* published: all warmed and none failed */
} kiln_progress;

/* Zeroes `progress` when it fails. Any thread. */
KILN_API bool kiln_catalog_progress(const kiln_catalog *catalog, kiln_ticket ticket,
                                    kiln_progress *progress, kiln_error *error);

/* Succeeds unless the item has failed; then the error holds the back end's message. */
KILN_API bool kiln_catalog_check(const kiln_catalog *catalog, kiln_ticket ticket, uint32_t item,
                                 kiln_error *error);

/* Queues a failed item again, behind the catalog's other items. Nothing else ever does. */
KILN_API bool kiln_catalog_retry(kiln_catalog *catalog, kiln_ticket ticket, uint32_t item,
                                 kiln_error *error);

/* Raises the priority to `priority`, unless it is already as high. */
KILN_API bool kiln_catalog_raise(kiln_catalog *catalog, kiln_ticket ticket, int32_t priority,
                                 kiln_error *error);

/* Boundary. Drops a generation that is not yet ready. A live predecessor keeps serving; without
 * one the catalog is empty again. */
KILN_API bool kiln_catalog_cancel(kiln_catalog *catalog, kiln_ticket ticket, kiln_error *error);

/* Boundary. Warms this catalog ahead of all others, with no budget and with the calling thread's
 * help, and publishes it. Fails with the first failed item's error once the rest are warm, or with
 * KILN_ERROR_LIMIT when the time is up, which it can overshoot by one compile. */
KILN_API bool kiln_catalog_wait(kiln_catalog *catalog, kiln_ticket ticket, int64_t timeout_us,
                                kiln_error *error);

/* For kiln_resolve and draw lists. Any thread. */
KILN_API const kiln_pipeline_table *kiln_catalog_table(const kiln_catalog *catalog);

/* The index in the table of a variant and state, found without a lock. One that is not there is a
 * miss: it is counted and reported, never compiled, and gives KILN_NO_ITEM. Any thread. */
KILN_API uint32_t kiln_catalog_find(const kiln_catalog *catalog, const kiln_variant *variant,
                                    uint32_t state);

/* ---- Changing catalogs while they serve ---- */

/* Boundary. Moves each catalog that uses `from`, or with NULL any pack, to `to`. Items are carried
 * over as by kiln_variant_carry; indices and tickets stay. Only changed pipelines compile, and all
 * the catalogs swap in one frame, each with KILN_EVENT_READY. While an item has failed, none does.
 * kiln_catalog_wait on one of them waits for all. A later reload takes over from an unfinished one.
 *
 * If `to` lacks an item, or two items become the same, the error names it and nothing changes. */
KILN_API bool kiln_warmup_reload(kiln_warmup *warmup, const kiln_pack *from, const kiln_pack *to,
                                 kiln_error *error);

/* The pack that the table shows, whose variants kiln_catalog_find and kiln_catalog_add take. It
 * changes when a reload swaps. NULL if there is none. Any thread. */
KILN_API const kiln_pack *kiln_catalog_pack(const kiln_catalog *catalog);

/* Boundary. Adds an item after the others, or replaces the one with its variant and state; indices
 * and the ticket stay. A live catalog keeps serving, and has the item once that is warm. Adding
 * takes constant time on average, and replacing takes time in proportion to the catalog. */
KILN_API bool kiln_catalog_add(kiln_catalog *catalog, const kiln_item *item, kiln_error *error);

#ifdef __cplusplus
}
#endif
#endif
