/* einsum on random subscripts: valid ones with a few characters changed. */
#include "tests/support/arrays.h"

#include <stdio.h>

enum { MOST_TEXT = 128, MOST_FUZZED_OPERANDS = 4 };

static void draw_text(generator *source, char *text) {
    static const char *const seeds[] = {"ij,jk->ik",     "...i,i...",    "ii->i", "ab,bc,cd,da->",
                                        "a...b,b->...a", "abcd,efgh,ij", "",      "iJ, J -> i"};
    static const char letters[] = "abijkJ,,..-> 1\xff";
    snprintf(text, MOST_TEXT, "%s", seeds[random_below(source, sizeof seeds / sizeof *seeds)]);
    for (int64_t edits = random_below(source, 4); edits > 0; edits--) {
        char *at = text + random_below(source, (int64_t)strlen(text) + 1);
        bool removes = *at && random_below(source, 2);
        memmove(at + !removes, at + removes, strlen(at + removes) + 1);
        if (!removes) *at = letters[random_below(source, sizeof letters - 1)];
    }
}

/* Arrays of ones with sides of 2, whose ranks mostly fit. Returns how many different axes they have
 * if the text is valid. */
static int draw_operands(kiln_scope *s, generator *source, const char *text, kiln_array *arrays,
                         int *count) {
    static const int64_t twos[KILN_MAX_RANK] = {2, 2, 2, 2, 2, 2, 2, 2};
    uint64_t letters = 0;
    int most_unnamed = 0;
    for (*count = 0; *count < MOST_FUZZED_OPERANDS;) {
        int rank = 0, unnamed = random_below(source, 16) == 0;
        for (; *text && *text != ',' && *text != '-'; text++) {
            if (*text == '.') unnamed = (int)random_below(source, 3);
            if (*text < 'A' || *text > 'z') continue;
            letters |= 1ULL << (*text - 'A');
            rank++;
        }
        most_unnamed = unnamed > most_unnamed ? unnamed : most_unnamed;
        rank = rank + unnamed > KILN_MAX_RANK ? KILN_MAX_RANK : rank + unnamed;
        arrays[(*count)++] = kiln_reshape(s, filled(s, KILN_F32, 1 << rank, 1), rank, twos);
        if (*text++ != ',') break;
    }
    return __builtin_popcountll(letters) + most_unnamed;
}

TEST(products, random_subscripts_give_the_right_total_or_an_error) {
    kiln_context *context = open_backend(CPU_BASELINE);
    generator source = {1};
    int accepted = 0, rounds = run_is_thorough() ? 30000 : 3000;
    for (int round = 0; round < rounds; round++) {
        char text[MOST_TEXT];
        kiln_array arrays[MOST_FUZZED_OPERANDS];
        int count;
        float total = 0;
        draw_text(&source, text);
        kiln_scope *s = kiln_begin(context);
        int axes = draw_operands(s, &source, text, arrays, &count);
        kiln_read(s, kiln_sum(s, kiln_einsum(s, text, count, arrays), KILN_ALL_AXES), &total,
                  sizeof total);
        kiln_status status = kiln_end(s);
        accepted += status == KILN_OK;
        ck_assert_msg(status == KILN_OK ? total == (float)(1 << axes)
                                        : strstr(kiln_last_error(), "einsum") != NULL,
                      "\"%s\" gave status %d and %g", text, status, total);
    }
    ck_assert(accepted > rounds / 5 && accepted < rounds - rounds / 5);
    close_backend(context, CPU_BASELINE);
}

TEST(products, subscripts_have_a_longest_length) {
    kiln_context *context = open_backend(CPU_BASELINE);
    char text[4098];
    for (int length = 4096; length <= 4097; length++) {
        snprintf(text, sizeof text, "%*s", length, "i->");
        kiln_scope *s = kiln_begin(context);
        kiln_array sum = kiln_einsum(s, text, 1, (kiln_array[]){filled(s, KILN_F32, 3, 1)});
        if (length == 4096) assert_filled(s, sum, 3);
        ASSERT_FAILS(kiln_end(s), length == 4096 ? KILN_OK : KILN_ERROR_SIZE,
                     length == 4096 ? "" : "limit of 4096");
    }
    close_backend(context, CPU_BASELINE);
}
