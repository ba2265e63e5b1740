#include "build/cache/remote.h"

#include "build/base/files.h"
#include "build/cache/entry.h"

#include <shaderkiln/build.h>

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <inttypes.h>

#if LIBCURL_VERSION_NUM < 0x074200
#error "the shared cache needs libcurl 7.66 or later"
#endif

enum {
    CONNECTIONS = 48,
    MAX_BODY = 256 << 20
};

/* A server gets this long, and a little more for each answer and each byte: about what compiling
 * them would take. After that it is of no use, and the build goes on without it. */
#define PATIENCE_SECONDS 3.0
#define SECONDS_PER_ANSWER 0.005
#define SECONDS_PER_BYTE 0.25e-6

#define FUNCTIONS(X)                                                                               \
    X(global_init)                                                                                 \
    X(easy_init)                                                                                   \
    X(easy_setopt)                                                                                 \
    X(easy_getinfo)                                                                                \
    X(easy_cleanup)                                                                                \
    X(easy_strerror)                                                                               \
    X(multi_init)                                                                                  \
    X(multi_setopt)                                                                                \
    X(multi_add_handle)                                                                            \
    X(multi_remove_handle)                                                                         \
    X(multi_perform)                                                                               \
    X(multi_poll) X(multi_info_read) X(multi_cleanup) X(slist_append) X(slist_free_all)

static struct {
#define DECLARE(name) __typeof__(curl_##name) *(name);
    FUNCTIONS(DECLARE)
    bool loaded;
} curl;

typedef struct lane {
    kiln_remote *remote;
    CURL *handle;
    const kiln_transfer *transfer; /* NULL while it is idle */
} lane;

struct kiln_remote {
    const char *url, *name, *complaint;
    kiln_arena arena;
    CURLM *multi;
    struct curl_slist *headers;
    lane lanes[CONNECTIONS];
    double patience, most; /* seconds left; good answers cannot raise it past its start */
    bool given_up, putting;
};

static void load_curl(void) {
    uv_lib_t library;
    curl.loaded = !uv_dlopen(KILN_CURL_LIBRARY, &library);
#define LOAD(name)                                                                                 \
    curl.loaded = curl.loaded && !uv_dlsym(&library, "curl_" #name, (void **)&curl.name);
    FUNCTIONS(LOAD)
    curl.loaded = curl.loaded && curl.global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
}

bool kiln_remote_check_url(const char *url, kiln_error *error) {
    const char *token = kiln_environment(KILN_TOKEN_VARIABLE);
    if ((strncmp(url, "http://", 7) != 0 && strncmp(url, "https://", 8) != 0) ||
        strpbrk(url, "?# "))
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "the remote cache must be an http:// or https:// URL without a query");
    return !token || !strpbrk(token, "\r\n") ||
           KILN_FAIL(error, KILN_ERROR_ARGUMENT, KILN_TOKEN_VARIABLE " must be one line");
}

kiln_remote *kiln_remote_create(const char *url) {
    kiln_remote *remote = kiln_new(1, sizeof *remote);
    const char *host = strstr(url, "//") + 2, *bare = strrchr(host, '@');
    const char *patience = kiln_environment("SHADERKILN_REMOTE_TIMEOUT");
    remote->url =
        kiln_arena_print(&remote->arena, "%s%s", url, url[strlen(url) - 1] == '/' ? "" : "/");
    remote->name =
        kiln_arena_print(&remote->arena, "%.*s%s", (int)(host - url), url, bare ? bare + 1 : host);
    remote->patience =
        patience && strtod(patience, NULL) > 0 ? strtod(patience, NULL) : PATIENCE_SECONDS;
    remote->most = remote->patience;
    return remote;
}

void kiln_remote_destroy(kiln_remote *remote) {
    if (!remote)
        return;
    if (remote->multi) {
        for (lane *each = remote->lanes; each < remote->lanes + CONNECTIONS; each++)
            curl.easy_cleanup(each->handle);
        curl.multi_cleanup(remote->multi);
        curl.slist_free_all(remote->headers);
    }
    kiln_arena_free(&remote->arena);
    free(remote);
}

const char *kiln_remote_complaint(const kiln_remote *remote) {
    return remote->complaint;
}

const char *kiln_remote_name(const kiln_remote *remote) {
    return remote->name;
}

static void give_up(kiln_remote *remote, const char *why) {
    if (!remote->complaint)
        remote->complaint =
            kiln_arena_print(&remote->arena, "going on without the remote cache: %s", why);
    remote->given_up = true;
}

static void connect_once(kiln_remote *remote) {
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, load_curl);
    if (!curl.loaded || !(remote->multi = curl.multi_init())) {
        give_up(remote, "cannot load " KILN_CURL_LIBRARY);
        return;
    }
    curl.multi_setopt(remote->multi, CURLMOPT_MAXCONNECTS, (long)CONNECTIONS);
    remote->headers = curl.slist_append(NULL, "Expect:");
    remote->headers = curl.slist_append(remote->headers, "Content-Type: application/octet-stream");
    const char *token = kiln_environment(KILN_TOKEN_VARIABLE);
    if (token)
        remote->headers = curl.slist_append(
            remote->headers, kiln_arena_print(&remote->arena, "Authorization: Bearer %s", token));
}

static size_t receive(const char *data, size_t size, size_t count, void *user) {
    const lane *own = user;
    if (own->remote->putting)
        return size * count;
    kiln_put(own->transfer->value, data, size * count);
    own->remote->patience += (double)(size * count) * SECONDS_PER_BYTE;
    return own->transfer->value->count <= MAX_BODY ? size * count : 0;
}

/* libcurl's defaults verify TLS and follow no redirect, so the token goes to this host alone. */
static CURL *make_handle(lane *own) {
    const kiln_remote *remote = own->remote;
    CURL *handle = curl.easy_init();
    const char *authorities = kiln_environment("SSL_CERT_FILE");
    curl.easy_setopt(handle, CURLOPT_PRIVATE, own);
    curl.easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
    curl.easy_setopt(handle, CURLOPT_WRITEDATA, own);
    curl.easy_setopt(handle, CURLOPT_HTTPHEADER, remote->headers);
    curl.easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl.easy_setopt(handle, CURLOPT_USERAGENT, "shaderkiln/" KILN_VERSION);
    if (authorities)
        curl.easy_setopt(handle, CURLOPT_CAINFO, authorities);
    if (kiln_environment(KILN_TOKEN_VARIABLE) && !strncmp(remote->url, "http:", 5))
        curl.easy_setopt(handle, CURLOPT_PROXY, ""); /* which could read it */
    return handle;
}

static void start(kiln_remote *remote, lane *own, const kiln_transfer *transfer) {
    own->remote = remote;
    own->transfer = transfer;
    if (!own->handle)
        own->handle = make_handle(own);
    kiln_buffer url = {0};
    kiln_print(&url, "%s%016" PRIx64 "%016" PRIx64, remote->url, transfer->key.high,
               transfer->key.low);
    curl.easy_setopt(own->handle, CURLOPT_URL, kiln_text(&url));
    free(url.items);
    curl.easy_setopt(own->handle, CURLOPT_CUSTOMREQUEST, remote->putting ? "PUT" : "GET");
    if (remote->putting) {
        kiln_entry_seal(transfer->key, transfer->value);
        curl.easy_setopt(own->handle, CURLOPT_POSTFIELDSIZE_LARGE,
                         (curl_off_t)transfer->value->count);
        curl.easy_setopt(own->handle, CURLOPT_POSTFIELDS, transfer->value->items);
        remote->patience += (double)transfer->value->count * SECONDS_PER_BYTE;
    } else {
        curl.easy_setopt(own->handle, CURLOPT_HTTPGET, 1L);
    }
    if (curl.multi_add_handle(remote->multi, own->handle) != CURLM_OK)
        give_up(remote, "cannot start a request");
}

static void stop(kiln_remote *remote, lane *own, bool keep_value) {
    if (!keep_value)
        own->transfer->value->count = 0;
    own->transfer = NULL;
    curl.multi_remove_handle(remote->multi, own->handle);
}

static void finish(kiln_remote *remote, CURL *handle, CURLcode result) {
    lane *own;
    long status = 0;
    curl.easy_getinfo(handle, CURLINFO_PRIVATE, &own);
    curl.easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    const bool found = result == CURLE_OK && !remote->putting && status == 200;
    const bool whole = found && kiln_entry_unseal(own->transfer->key, own->transfer->value);
    if (result != CURLE_OK)
        give_up(remote, curl.easy_strerror(result));
    else if (!found && (remote->putting ? status / 100 != 2 : status != 404))
        give_up(remote, kiln_arena_print(&remote->arena, "it answered a %s with status %ld",
                                         remote->putting ? "PUT" : "GET", status));
    else if (found && !whole && !remote->complaint)
        remote->complaint = "the remote cache holds damaged entries, which are compiled again";
    remote->patience += SECONDS_PER_ANSWER;
    stop(remote, own, whole);
}

static void exchange(kiln_remote *remote, const kiln_transfer *transfers, size_t count) {
    if (count && !remote->multi && !remote->given_up)
        connect_once(remote);
    uint64_t then = uv_hrtime();
    for (size_t started = 0, finished = 0; finished < count && !remote->given_up;) {
        for (lane *own = remote->lanes; own < remote->lanes + CONNECTIONS && started < count; own++)
            if (!own->transfer)
                start(remote, own, &transfers[started++]);
        int unused;
        const size_t before = finished;
        curl.multi_perform(remote->multi, &unused);
        for (const CURLMsg *done; (done = curl.multi_info_read(remote->multi, &unused)); finished++)
            finish(remote, done->easy_handle, done->data.result);
        if (finished == before)
            curl.multi_poll(remote->multi, NULL, 0, 50, NULL);
        const uint64_t now = uv_hrtime();
        remote->patience -= (double)(now - then) * 1e-9;
        remote->patience = remote->patience < remote->most ? remote->patience : remote->most;
        then = now;
        if (remote->patience < 0 && finished < count)
            give_up(remote, "it is too slow; SHADERKILN_REMOTE_TIMEOUT sets the seconds to wait");
    }
    for (lane *own = remote->lanes; own < remote->lanes + CONNECTIONS; own++)
        if (own->transfer)
            stop(remote, own, false);
}

void kiln_remote_get(kiln_remote *remote, const kiln_transfer *transfers, size_t count) {
    for (size_t i = 0; i < count; i++)
        transfers[i].value->count = 0;
    remote->putting = false;
    exchange(remote, transfers, count);
}

void kiln_remote_put(kiln_remote *remote, const kiln_transfer *transfers, size_t count) {
    remote->putting = true;
    exchange(remote, transfers, count);
}
