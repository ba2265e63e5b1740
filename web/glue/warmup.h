/* Warm-up, for src/warmup.ts and src/catalog.ts, over the back end in src/compiler.ts.
 *
 * The browser's asynchronous calls fit the back-end table as priming: `compile` only decodes,
 * `prime` asks for the pipeline, and `poll` tells whether the promise has settled. */
#ifndef KILN_WEB_WARMUP_H
#define KILN_WEB_WARMUP_H

#include "bridge.h"

#include <shaderkiln/warmup.h>

typedef struct web_warmup web_warmup;

typedef struct web_catalog {
    kiln_catalog *catalog;
    kiln_ticket ticket; /* the latest */
} web_catalog;

/* `host` is JavaScript's number for the warm-up, which it gets back in each call below. */
WEB_EXPORT(warmupCreate) web_warmup *web_warmup_create(uint32_t host);
/* Destroy its catalogs first. */
WEB_EXPORT(warmupDestroy) void web_warmup_destroy(web_warmup *warmup);
/* Adds the next state, and copies its name. */
WEB_EXPORT(warmupAddState) bool web_warmup_add_state(web_warmup *warmup, const char *name);
/* Gives the report's members. */
WEB_EXPORT(warmupFrame) bool web_warmup_frame(web_warmup *warmup, double budget_us);
WEB_EXPORT(warmupDetach) bool web_warmup_detach(web_warmup *warmup);
WEB_EXPORT(warmupUsesPack) bool web_warmup_uses_pack(web_warmup *warmup, const kiln_pack *pack);

WEB_EXPORT(catalogCreate) web_catalog *web_catalog_create(web_warmup *warmup);
WEB_EXPORT(catalogDestroy) void web_catalog_destroy(web_catalog *catalog);
/* The kiln_catalog by which events name it. */
WEB_EXPORT(catalogIdentity) const kiln_catalog *web_catalog_identity(const web_catalog *catalog);
/* `names` holds each item's shader and features, each terminated. Takes each item's state, cost
 * and fallback. */
WEB_EXPORT(catalogBegin)
bool web_catalog_begin(web_catalog *catalog, const kiln_pack *pack, const char *names,
                       uint32_t count, int32_t priority);
/* Gives the members of kiln_progress, which are zeroed if nothing is begun. */
WEB_EXPORT(catalogProgress) void web_catalog_progress(const web_catalog *catalog);
WEB_EXPORT(catalogRetry) bool web_catalog_retry(web_catalog *catalog, uint32_t item);
WEB_EXPORT(catalogRaise) bool web_catalog_raise(web_catalog *catalog, int32_t priority);
WEB_EXPORT(catalogCancel) bool web_catalog_cancel(web_catalog *catalog);
WEB_EXPORT(catalogWait) bool web_catalog_wait(web_catalog *catalog, uint32_t timeout_us);
/* The pipeline's handle, or 0. */
WEB_EXPORT(catalogResolve) uint32_t web_catalog_resolve(const web_catalog *catalog, uint32_t item);

/* Reads the program that was just given, and returns a handle for its pipeline. */
WEB_IMPORT(prepare) uint32_t web_prepare(uint32_t host, uint32_t state);
WEB_IMPORT(start) void web_start(uint32_t host, uint32_t handle);
/* Returns the microseconds that the pipeline took, or one of these. */
enum {
    WEB_PENDING = -1,
    WEB_FAILED = -2 /* and it has written the message */
};
WEB_IMPORT(poll) int32_t web_poll(uint32_t host, uint32_t handle, char *message, size_t capacity);
WEB_IMPORT(discard) void web_discard(uint32_t host, uint32_t handle);
WEB_IMPORT(notify)
void web_notify(uint32_t host, kiln_event_kind kind, const kiln_catalog *catalog, uint32_t item,
                const char *message);

#endif
