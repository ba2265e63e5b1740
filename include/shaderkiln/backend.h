/* The table between warm-up and a graphics API. To use Vulkan, see vulkan.h; read on to warm
 * pipelines that your own code creates. A back end translates and reports, and holds no policy. */
#ifndef SHADERKILN_BACKEND_H
#define SHADERKILN_BACKEND_H

#include "pack.h"
#include "pipeline.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For a back end's options whose best value depends on the driver. */
typedef enum kiln_choice {
    KILN_CHOICE_AUTO,
    KILN_CHOICE_ON,
    KILN_CHOICE_OFF
} kiln_choice;

/* Where pipeline caches and learned costs stay between runs. Zeroed, nothing is kept. Whatever is
 * loaded is checked before use, and dropped if it is damaged or another driver's. */
typedef struct kiln_storage {
    /* A UTF-8 path, made if missing. Each file is replaced by a rename, so a crash or a second
     * process never leaves half of one. */
    const char *folder;
    /* Or the host's own store, called on any thread. `load` returns the entry's size, 0 if there
     * is none, and fills `data` if the entry fits in `capacity`. */
    size_t (*load)(void *user, const char *name, void *data, size_t capacity);
    bool (*save)(void *user, const char *name, const void *data, size_t size);
    void *user;
} kiln_storage;

/* What to compile. Valid during the call. */
typedef struct kiln_request {
    const kiln_pack *pack; /* NULL for a catalog without one */
    kiln_variant variant;
    kiln_program program; /* the variant's stages in `pack` */
    uint32_t state;
    uint32_t worker; /* differs between calls that overlap; 0 is the owning thread */
} kiln_request;

/* What a back end made. It starts zeroed. */
typedef struct kiln_compiled {
    kiln_pipeline pipeline;
    void *object;       /* the back end's own */
    bool needs_priming; /* it is not warm until `prime` and `poll` have succeeded */
    bool draft;         /* it draws correctly, but `refine` makes one that draws faster */
    bool cached;        /* the driver compiled nothing for it */
    uint32_t awaits;    /* with KILN_OUTCOME_PENDING from `compile`: a kiln_request.worker */
    uint32_t prime_us;  /* from `poll`: how long priming took the driver after `prime` returned */
} kiln_compiled;

typedef enum kiln_outcome {
    KILN_OUTCOME_DONE,
    KILN_OUTCOME_FAILED, /* fill in the error, which is never NULL */
    KILN_OUTCOME_PENDING,
    KILN_OUTCOME_DEVICE_LOST
} kiln_outcome;

/* Only `compile` is required. `compile`, `refine` and `release` run on several threads at once, if
 * there are workers; the rest run on the owning thread. */
typedef struct kiln_backend {
    void *user;
    kiln_target target;   /* which of a pack's modules it reads */
    kiln_storage storage; /* its folder's text is not copied */
    uint64_t identity;    /* of the device and driver: costs learned on another are dropped */

    /* For a driver that serves cached pipelines under one lock, where more threads are slower: how
     * many to use during a long run of `cached` results. 0 for no limit. */
    uint32_t cached_workers;
    /* For an API whose objects belong to one thread: `release` never runs on a worker. */
    bool owner_releases;

    /* NULL for a state that does not exist. Names should be the same in every run. */
    const char *(*state_name)(void *user, uint32_t state);

    /* Only DONE leaves something to release. PENDING says that the worker in `compiled->awaits` is
     * making a part that this pipeline shares: the request comes again when that worker is through,
     * and this one moves on instead of sleeping. */
    kiln_outcome (*compile)(void *user, const kiln_request *request, kiln_compiled *compiled,
                            kiln_error *error);
    kiln_outcome (*refine)(void *user, const kiln_compiled *draft, kiln_compiled *compiled,
                           kiln_error *error);

    /* `prime` starts the work and returns DONE. `poll` then returns PENDING until it has finished,
     * blocking for at most `timeout_us`. */
    kiln_outcome (*prime)(void *user, kiln_compiled *compiled, kiln_error *error);
    kiln_outcome (*poll)(void *user, kiln_compiled *compiled, int64_t timeout_us,
                         kiln_error *error);

    /* No frame uses the pipeline any more. If its priming never finished, this is the owning
     * thread, and the priming may still be running. */
    void (*release)(void *user, const kiln_compiled *compiled);

    /* Writes the back end's caches to `storage`. Any thread. */
    bool (*save)(void *user, kiln_error *error);
} kiln_backend;

#ifdef __cplusplus
}
#endif
#endif
