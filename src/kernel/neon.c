#include "kernel/vector.h"

#include <arm_neon.h>

static const uint8_t LOW_CLASSES[16] = {CLASS_BY_LOW_BITS};
static const uint8_t HIGH_CLASSES[16] = {CLASS_BY_HIGH_BITS};
static const int8_t BITS_OF_FILES[16] = {FILE_BITS};
static const int8_t HIGH_WIDTHS[16] = {WIDTH_BY_HIGH_BITS};

/* NEON is part of every 64-bit Arm CPU. */
static bool always(void) {
    return true;
}

static inline uint64_t equal_to(uint8x16x4_t bytes, uint8_t wanted) {
    static const uint8_t BITS[16] = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    for (int i = 0; i < 4; i++)
        bytes.val[i] = vandq_u8(vceqq_u8(bytes.val[i], vdupq_n_u8(wanted)), vld1q_u8(BITS));
    uint8x16_t sums =
        vpaddq_u8(vpaddq_u8(bytes.val[0], bytes.val[1]), vpaddq_u8(bytes.val[2], bytes.val[3]));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

static ALWAYS_INLINE uint64_t bytes_equal(const char *text, char wanted) {
    return equal_to(vld1q_u8_x4((const uint8_t *)text), (uint8_t)wanted);
}

static ALWAYS_INLINE uint64_t bytes_are_digits(const char *text) {
    uint8x16x4_t bytes = vld1q_u8_x4((const uint8_t *)text);
    for (int i = 0; i < 4; i++)
        bytes.val[i] = vcltq_u8(vsubq_u8(bytes.val[i], vdupq_n_u8('0')), vdupq_n_u8(10));
    return equal_to(bytes, 0xFF);
}

static inline uint8x16_t running_sum(uint8x16_t widths) {
    uint8x16_t zero = vdupq_n_u8(0);
    widths = vaddq_u8(widths, vextq_u8(zero, widths, 15));
    widths = vaddq_u8(widths, vextq_u8(zero, widths, 14));
    widths = vaddq_u8(widths, vextq_u8(zero, widths, 12));
    return vaddq_u8(widths, vextq_u8(zero, widths, 8));
}

static ALWAYS_INLINE void placement_masks_at(const char *text, placement_masks *masks,
                                             bool sums_files) {
    uint8x16_t carried_files = vdupq_n_u8(0);
    uint8x16x4_t bytes = vld1q_u8_x4((const uint8_t *)text);
    uint8x16x4_t classes;
    uint8x16x4_t sums;
    uint8x16_t carried = vdupq_n_u8(0);
    for (int i = 0; i < 4; i++) {
        uint8x16_t low = vandq_u8(bytes.val[i], vdupq_n_u8(15));
        uint8x16_t high = vshrq_n_u8(bytes.val[i], 4);
        classes.val[i] = vandq_u8(vqtbl1q_u8(vld1q_u8(LOW_CLASSES), low),
                                  vqtbl1q_u8(vld1q_u8(HIGH_CLASSES), high));
        uint8x16_t widths = vbslq_u8(vceqq_u8(high, vdupq_n_u8(3)), low,
                                     vqtbl1q_u8(vreinterpretq_u8_s8(vld1q_s8(HIGH_WIDTHS)), high));
        sums.val[i] = vaddq_u8(running_sum(widths), carried);
        carried = vdupq_laneq_u8(sums.val[i], 15);
        if (!sums_files)
            continue;
        uint8x16_t files =
            vandq_u8(vqtbl1q_u8(vreinterpretq_u8_s8(vld1q_s8(BITS_OF_FILES)), sums.val[i]),
                     vtstq_u8(classes.val[i], vdupq_n_u8(CLASS_PIECE)));
        files = vaddq_u8(running_sum(files), carried_files);
        carried_files = vdupq_laneq_u8(files, 15);
        vst1q_u8(masks->file_sums + 16 * i, files);
    }
    masks->pieces = equal_to(classes, 1) | equal_to(classes, 2);
    masks->digits = equal_to(classes, CLASS_DIGIT);
    masks->slashes = equal_to(classes, CLASS_SLASH);
    masks->spaces = equal_to(classes, CLASS_SPACE);
    masks->sum_is_0 = equal_to(sums, 0);
    masks->sum_is_5 = equal_to(sums, 5);
}

const kernel NEON_KERNEL = {"neon",
                            always,
                            KERNEL_FUNCTIONS,
                            board_key_text,
                            board_write_placement_cached,
                            .pack_game = pack_game,
                            split_row,
                            json_outline};
