/* Fails unless each picture after the first is within a small tolerance of the first. Drivers may
 * round otherwise, and give a pixel on a triangle's edge to its neighbour. */
#include <stb_image.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_MEAN 0.25 /* of 255, over all channels */
#define FAR_OFF 8      /* of 255, in any channel */
#define MOST_FAR_OFF 0.002

typedef struct picture {
    int width, height;
    unsigned char *rgb;
} picture;

static picture load(const char *path) {
    picture loaded;
    loaded.rgb = stbi_load(path, &loaded.width, &loaded.height, NULL, 3);
    if (!loaded.rgb) {
        fprintf(stderr, "cannot read %s\n", path);
        exit(1);
    }
    return loaded;
}

static bool agree(const picture *a, const picture *b, const char *name) {
    const long count = (long)a->width * a->height;
    long total = 0, far = 0, varied = 0;
    if (a->width != b->width || a->height != b->height)
        return false;
    for (long pixel = 0; pixel < count; pixel++) {
        bool off = false;
        for (long i = 3 * pixel; i < 3 * pixel + 3; i++) {
            total += abs(a->rgb[i] - b->rgb[i]);
            off |= abs(a->rgb[i] - b->rgb[i]) > FAR_OFF;
        }
        far += off;
        varied += a->rgb[3 * pixel] != a->rgb[0];
    }
    const double mean = (double)total / (double)count / 3, share = (double)far / (double)count;
    printf("%s: mean difference %.4f; %.4f%% of pixels differ by more than %d\n", name, mean,
           100 * share, FAR_OFF);
    return mean <= MOST_MEAN && share <= MOST_FAR_OFF && varied > count / 2;
}

int main(int argc, char **argv) {
    if (argc < 3)
        return 2;
    const picture first = load(argv[1]);
    bool same = true;
    for (int i = 2; i < argc; i++) {
        const picture other = load(argv[i]);
        same &= agree(&first, &other, argv[i]);
        stbi_image_free(other.rgb);
    }
    stbi_image_free(first.rgb);
    return !same;
}
