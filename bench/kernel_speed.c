/* Parse, key and hash on one thread, for each kernel. Prints "NAME NANOSECONDS-A-LINE CHECKSUM". */
#include "base/hash.h"
#include "forms/line_text.h"
#include "forms/reader.h"

#include <stdio.h>
#include <time.h>

#define SAMPLE_SIZE (32 * MIB)
#define ROUNDS 7

typedef struct {
    uint64_t lines;
    uint64_t checksum;
} totals;

static void hash_record(void *context, const record *read) {
    totals *sum = context;
    sum->lines++;
    sum->checksum += (uint64_t)hash_of(read->key);
}

static void ignore_rejection(void *context, const rejection *rejected) {
    (void)context, (void)rejected;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double time_one_round(const kernel *simd, span text, totals *sum) {
    *sum = (totals){0};
    read_options options = {.simd = simd, .from = "lines"};
    layout shape;
    layout_detect(text, "the sample", &options, &shape, &(failure){0});
    reader in;
    reader_init(&in, &options,
                (record_sink){.accept = hash_record, .reject = ignore_rejection, .context = sum});
    double start = now();
    reader_read(&in, &shape, &(chunk){.text = text});
    return (now() - start) / (double)sum->lines;
}

int main(int count, char **words) {
    static char sample[SAMPLE_SIZE + BUFFER_SLACK];
    FILE *file = count == 2 ? fopen(words[1], "rb") : NULL;
    if (!file) {
        fputs("usage: kernel_speed FILE\n", stderr);
        return 2;
    }
    span text = {sample, fread(sample, 1, SAMPLE_SIZE, file)};
    fclose(file);
    text.size = whole_lines(text);
    for (size_t number = 0; kernel_at(number); number++) {
        const kernel *simd = kernel_at(number);
        double best = 1e9;
        totals sum = {0};
        for (int round = 0; simd->is_supported() && round < ROUNDS; round++) {
            double time = time_one_round(simd, text, &sum);
            best = MIN(best, time);
        }
        if (simd->is_supported())
            printf("%s %.1f %llx\n", simd->name, best, (unsigned long long)sum.checksum);
    }
    return 0;
}
