/* The inside of warm-up.
 *
 *     catalog -> generation -> entry (an item) -> unit (one compile) -> product (a pipeline)
 *
 * Entries with the same modules and state share a unit. Results reach a generation only through
 * its entries' links to their units, so a late one has no way to touch a generation that is gone.
 *
 * One mutex guards all of it, and is never held across a callback. Workers take their own work and
 * do their own book-keeping, which is why a frame's cost does not grow with the queue. Functions
 * declared here need the mutex; those marked "unlocks" let go of it for a while. */
#ifndef KILN_WARMUP_GATE_H
#define KILN_WARMUP_GATE_H

#include "warmup/costs.h"
#include "warmup/list.h"
#include "warmup/map.h"
#include "warmup/pool.h"
#include "warmup/thread.h"

#include <shaderkiln/warmup.h>
#include <stdatomic.h>

/* One result of the back end, held by its unit and by entries that fall back on it. */
typedef struct kiln_product {
    kiln_map_node node; /* in `products`, by handle */
    kiln_link link;     /* in one of `retired` */
    kiln_compiled compiled;
    uint64_t release_frame;
    size_t references;
    bool priming; /* has started, and has not been seen to end */
    bool logged;  /* as a fallback */
} kiln_product;

/* Who gives a product back. Destroying a pipeline can block for a frame or more while a driver is
 * compiling, so workers do it where they can. */
typedef enum kiln_releaser {
    KILN_BY_OWNER,
    KILN_BY_WORKER,
    KILN_RELEASER_COUNT
} kiln_releaser;

/* A unit lies in the list of its phase. One with a draft goes round a second time. */
typedef enum kiln_phase {
    KILN_PHASE_IDLE,     /* not started, failed or finished */
    KILN_PHASE_ADMITTED, /* paid for, and waiting for a thread */
    KILN_PHASE_RUNNING,
    KILN_PHASE_PARKED,   /* waiting for another worker, and in that worker's list */
    KILN_PHASE_COMPILED, /* waiting for its priming draw */
    KILN_PHASE_PRIMING,
    KILN_PHASE_DRAFT,   /* warm, and waiting to be refined */
    KILN_PHASE_REFINED, /* waiting for a boundary at which to replace its draft */
    KILN_PHASE_COUNT
} kiln_phase;

typedef struct kiln_unit {
    kiln_map_node node;    /* in `units`, by modules and state */
    kiln_link link;        /* in its phase's list */
    kiln_link users;       /* entries; the unit goes with the last */
    kiln_product *current; /* not NULL once it is warm */
    kiln_product *next;    /* not yet primed, or not yet swapped in */
    char *failure;         /* the last one's message; NULL if there was no memory for it */
    kiln_code failure_code;
    kiln_cost cost;
    int32_t weight;
    int64_t charged;  /* against the budget, for the work under way */
    int64_t measured; /* of that work so far */
    int64_t allowed;  /* more than this is an overrun */
    uint64_t charged_period;
    kiln_phase phase;
    bool held;     /* a thread is using it without the mutex */
    bool refining; /* counted in `pending` */
} kiln_unit;

typedef enum kiln_status {
    KILN_ENTRY_WAITING,
    KILN_ENTRY_STARTED,
    KILN_ENTRY_WARM,
    KILN_ENTRY_FAILED
} kiln_status;

/* What names an item. It has no padding, so it is hashed and compared as bytes. */
typedef struct kiln_item_key {
    kiln_variant variant;
    uint32_t state;
} kiln_item_key;

/* What asking for an item still has to do. */
typedef enum kiln_mark {
    KILN_MARK_NONE,
    KILN_MARK_UNLOGGED,
    KILN_MARK_EMPTY
} kiln_mark;

typedef struct kiln_generation kiln_generation;

typedef struct kiln_entry {
    kiln_link use;   /* in its unit's `users` */
    kiln_link link;  /* in its generation's `waiting`, or in `unreported` */
    kiln_unit *unit; /* NULL for an empty item */
    kiln_generation *generation;
    kiln_product *fallback;         /* if the fallback is one of ours */
    const kiln_pack *supplied;      /* has its code, if the generation's pack does not */
    struct kiln_entry *used_before; /* in the recorder's `uses` */
    kiln_item_key key;
    int32_t cost;
    kiln_status status;
    bool optional;
} kiln_entry;

struct kiln_generation {
    kiln_link link;        /* in `complete`, `unannounced` or `dead` */
    kiln_link waiting;     /* entries, in the order in which they start */
    kiln_catalog *catalog; /* NULL once it is dead */
    const kiln_pack *pack;
    const char *name;
    kiln_entry *entries;
    struct kiln_identity *identities; /* until it is joined */
    atomic_uchar *marks;              /* a kiln_mark for each entry */
    kiln_pipeline *pipelines, *fallbacks;
    uint32_t *index; /* open addressing by key: an entry's number plus 1 */
    uint32_t index_size;
    uint32_t count, joined; /* entries, and how many of them hold a unit */
    uint32_t capacity;      /* for entries that are added later */
    uint32_t published;     /* the first entries, which the table shows while it serves */
    uint32_t warmed, failed;
    int64_t total_cost, warmed_cost;
    uint64_t serial;
    int32_t priority;
    size_t place; /* in the queue, plus 1; 0 if it is not there */
    bool has_empty_items;
    bool reloaded; /* it goes live only with the rest of its reload */
};

struct kiln_catalog {
    kiln_pipeline_table table;
    kiln_warmup *warmup;
    kiln_link link;
    kiln_generation *latest;  /* the one whose ticket is live */
    kiln_generation *serving; /* the last one published, which may be `latest` */
    kiln_map misses;          /* those already seen */
};

/* A place for one compile at a time. Worker 0 is the owning thread. */
typedef struct kiln_worker {
    kiln_link parked;
    const kiln_pack *pack;
    uint64_t began; /* the warm-up's `finished` when its compile began */
    bool taken, compiling;
} kiln_worker;

/* Generations with waiting entries: a binary heap by priority, and then by age. */
typedef struct kiln_queue {
    kiln_generation **heap;
    size_t count, capacity;
} kiln_queue;

/* Resolving pushes an entry on `uses`, with no lock. It is given its names before its generation
 * stops being shown, and the owner writes it. */
typedef struct kiln_usage_recorder {
    _Atomic(kiln_entry *) uses; /* the latest first */
    kiln_map named;
    kiln_link unwritten;
    kiln_error failure; /* not yet told */
    bool begun, broken; /* the sink */
} kiln_usage_recorder;

struct kiln_warmup {
    kiln_mutex mutex;
    kiln_condition progressed; /* a worker finished something, or left */
    kiln_warmup_desc desc;
    kiln_backend backend;
    kiln_thread_id owner;
    uint64_t issuer, serial, frame;
    uint64_t published_frame; /* the last in which a catalog went live */

    int64_t budget, remaining;
    uint64_t period;        /* counts budgets */
    bool started;           /* anything, under this budget */
    kiln_generation *focus; /* the one that kiln_catalog_wait is waiting for */
    kiln_warmup_report report;
    size_t unsettled; /* entries that are neither warm nor failed */
    size_t refining;
    size_t produced; /* since the last frame */

    kiln_queue queue;
    kiln_link phases[KILN_PHASE_COUNT];
    size_t phase_counts[KILN_PHASE_COUNT];
    kiln_link catalogs, complete, dead, retired[KILN_RELEASER_COUNT];
    kiln_link unannounced, unreported, new_misses;
    size_t catalog_count;
    kiln_map units, products;
    kiln_costs costs;
    kiln_usage_recorder recorder;
    uint64_t reloads;

    kiln_pool *pool;
    uint32_t jobs_queued, jobs_running;
    uint64_t finished;   /* compiles so far */
    uint32_t until_warm; /* cached results to go before the driver's cache counts as warm */

    bool attached;  /* to a back end */
    bool detaching; /* nothing more may start */
    bool lost;      /* the back end said so, in `loss` */
    bool inside;    /* a call that makes callbacks is under way */
    bool releasing; /* a worker is giving products back */
    bool reloading; /* some generation may be waiting for the rest of its reload */
    bool unsaved;
    bool destroyed; /* the last job releases the struct */
    kiln_error loss;
    kiln_worker workers[];
};

static inline bool kiln_is_timed(const kiln_warmup *warmup) {
    return warmup->desc.mode == KILN_WARMUP_TIMED;
}

/* The generation that a catalog's table shows, or NULL. */
static inline kiln_generation *kiln_catalog_shown(const kiln_catalog *catalog) {
    return catalog->serving ? catalog->serving : catalog->latest;
}

/* Whether the table shows all that the live ticket stands for. */
static inline bool kiln_catalog_is_ready(const kiln_catalog *catalog) {
    const kiln_generation *latest = catalog->latest;
    return latest && latest == catalog->serving && latest->published == latest->count;
}

static inline uint32_t kiln_entry_number(const kiln_entry *entry) {
    return (uint32_t)(entry - entry->generation->entries);
}

/* ---- warmup.c ---- */

/* Takes the mutex, unless this is not the owning thread. */
bool kiln_warmup_enter(kiln_warmup *warmup, kiln_error *error);
/* Releases the mutex, and returns `result`. */
bool kiln_warmup_leave(kiln_warmup *warmup, bool result);
bool kiln_warmup_has_backend(const kiln_warmup *warmup, kiln_error *error);
/* What a job system runs. Takes the mutex itself. */
void kiln_warmup_job(void *job);

/* ---- queue.c ---- */

/* Puts a generation in, moves it or takes it out, to match its entries and priority. */
void kiln_queue_update(kiln_queue *queue, kiln_generation *generation);

/* ---- generation.c ---- */

/* Checks a description and turns it into a generation, which no worker sees yet. Unlocks. */
kiln_generation *kiln_generation_create(kiln_warmup *warmup, const kiln_catalog_desc *desc,
                                        kiln_error *error);
/* Joins it to its units. After a failure, sweep it. */
bool kiln_generation_join(kiln_warmup *warmup, kiln_generation *generation, kiln_error *error);
/* Adds and joins an item that it has room for and does not have. A failure changes nothing.
 * Unlocks. */
bool kiln_generation_append(kiln_warmup *warmup, kiln_generation *generation, const kiln_item *item,
                            kiln_error *error);
/* Drops the entries that were added since it was published. */
void kiln_generation_retract(kiln_warmup *warmup, kiln_generation *generation);
/* Looks a variant up, or asks the supplier for it: `*supplied` is NULL unless it did. Needs no
 * mutex. */
bool kiln_warmup_lookup(const kiln_warmup *warmup, const kiln_pack *pack,
                        const kiln_variant *variant, const kiln_pack **supplied,
                        kiln_program *program, kiln_error *error);
/* Lets go of up to `most` entries, and frees the generation with the last. Returns how many. */
size_t kiln_generation_sweep(kiln_warmup *warmup, kiln_generation *generation, size_t most);
/* KILN_NO_ITEM if it is not there. Needs no mutex. */
uint32_t kiln_generation_find(const kiln_generation *generation, const kiln_item_key *key);

/* ---- units.c ---- */

/* `cost_key` is the same in every run, unlike `key`. */
bool kiln_entry_join(kiln_warmup *warmup, kiln_entry *entry, kiln_digest key, uint64_t cost_key,
                     kiln_error *error);
/* Instead of joining, for an empty item. */
void kiln_entry_skip(kiln_warmup *warmup, kiln_entry *entry);
void kiln_entry_leave(kiln_warmup *warmup, kiln_entry *entry);
/* Has a new or failed entry wait for its unit, or be warm at once if the unit is. */
void kiln_entry_request(kiln_warmup *warmup, kiln_entry *entry);

void kiln_unit_move(kiln_warmup *warmup, kiln_unit *unit, kiln_phase phase);
void kiln_unit_admit(kiln_warmup *warmup, kiln_unit *unit);
/* Takes `product` as the unit's next. */
void kiln_unit_compiled(kiln_warmup *warmup, kiln_unit *unit, kiln_product *product);
void kiln_unit_primed(kiln_warmup *warmup, kiln_unit *unit);
void kiln_unit_failed(kiln_warmup *warmup, kiln_unit *unit, const kiln_error *error);
/* Makes the next product current, in every table. For a refined unit, only at a boundary. */
void kiln_unit_install(kiln_warmup *warmup, kiln_unit *unit);
/* Frees the unit if nothing uses or holds it. */
void kiln_unit_collect(kiln_warmup *warmup, kiln_unit *unit);
/* The first retired product, if it may be released by `frame`. */
kiln_product *kiln_products_due(kiln_warmup *warmup, kiln_releaser by, uint64_t frame);
/* Gives the back end up to `most` of them. Unlocks. */
void kiln_products_release(kiln_warmup *warmup, kiln_releaser by, uint64_t frame, size_t most);

/* ---- schedule.c; all but the first unlock ---- */

void kiln_schedule_grant(kiln_warmup *warmup, int64_t budget);
/* Starts what fits in a new frame's budget. */
void kiln_schedule_frame(kiln_warmup *warmup, int64_t budget);
/* One step towards warming `focus`, or a sleep of up to `timeout_us` while others make one. */
void kiln_schedule_help(kiln_warmup *warmup, int64_t timeout_us);
/* Compiles on this thread until there is nothing that it may take. */
void kiln_schedule_work(kiln_warmup *warmup);

/* ---- catalog.c ---- */

/* Fails unless `ticket` is the catalog's live one. */
bool kiln_catalog_holds(const kiln_catalog *catalog, kiln_ticket ticket, kiln_error *error);
/* Makes a joined generation the latest. */
void kiln_catalog_install(kiln_catalog *catalog, kiln_generation *generation);
/* Brings the table up to date with the generations. */
void kiln_catalog_show(kiln_catalog *catalog);
void kiln_catalog_publish(kiln_catalog *catalog);
void kiln_catalog_empty(kiln_catalog *catalog);
void kiln_catalog_free(kiln_catalog *catalog);
/* Lets go of up to `most` entries of generations that have been replaced. */
void kiln_catalogs_sweep(kiln_warmup *warmup, size_t most);

/* ---- reload.c ---- */

/* A catalog that the reload is waiting for, or NULL. */
kiln_catalog *kiln_reload_awaited(const kiln_warmup *warmup);
/* Publishes the reloaded catalogs, if all are warm. */
void kiln_reload_publish(kiln_warmup *warmup);

/* ---- usage.c ---- */

/* A table's `asked`: it logs the item, or misses it if it is empty. Call it without the mutex. */
void kiln_usage_asked(const kiln_pipeline_table *table, uint32_t item);
/* The next five do nothing unless the warm-up records. */
void kiln_usage_missed(kiln_warmup *warmup, const kiln_generation *shown, const kiln_item_key *key);
/* Of the entries from `first` on. */
void kiln_usage_fallbacks(kiln_warmup *warmup, const kiln_generation *generation, uint32_t first);
/* Names what has been asked for, while its generation and its pack are still there. */
void kiln_usage_collect(kiln_warmup *warmup);
/* Unlocks. */
void kiln_usage_write(kiln_warmup *warmup);
void kiln_usage_forget(kiln_warmup *warmup);

typedef struct kiln_state_number {
    char text[11];
} kiln_state_number;

/* A state as a log has it: its name, or else its number. NULL if there is no such state; `number`
 * is filled in either way. Call it without the mutex. */
const char *kiln_usage_state(const kiln_backend *backend, uint32_t state,
                             kiln_state_number *number);

/* ---- events.c ---- */

/* Writes "lit [USE_UV]", or "shader 3" without a pack. Needs no mutex. */
void kiln_name_variant(const kiln_pack *pack, const kiln_variant *variant, char *text,
                       size_t capacity);
/* Fills `error` with a failed entry's name and message. Unlocks. */
void kiln_entry_explain(kiln_warmup *warmup, const kiln_entry *entry, kiln_error *error);
/* Both take the mutex themselves. */
void kiln_miss_key(const kiln_catalog *catalog, const kiln_item_key *key);
void kiln_miss_index(const kiln_pipeline_table *table, uint32_t item);
void kiln_misses_release(kiln_catalog *catalog);
/* Both unlock. */
void kiln_event_send(kiln_warmup *warmup, kiln_event_kind kind, kiln_catalog *catalog,
                     uint32_t item, const char *message);
void kiln_events_deliver(kiln_warmup *warmup);

#endif
