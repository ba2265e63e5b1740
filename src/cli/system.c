/* The process and its terminal, on POSIX and on Windows. */
#include "cli.h"

#include <stdlib.h>
#include <time.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>

/* windows.manifest has made the arguments and the environment UTF-8. */
void prepare_process(void) {
    _setmode(_fileno(stdout), _O_BINARY);
    SetConsoleOutputCP(CP_UTF8);
}

bool can_draw_progress(void) {
    const HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    return GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

double seconds_now(void) {
    return (double)clock() / CLOCKS_PER_SEC; /* which here is the time that has passed */
}

#else
#include <unistd.h>

void prepare_process(void) {
    /* Validating WGSL needs no display, and Mesa's device chooser complains where there is none. */
    setenv("NODEVICE_SELECT", "1", 0);
}

bool can_draw_progress(void) {
    return isatty(STDERR_FILENO);
}

double seconds_now(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
#endif
