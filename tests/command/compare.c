/* kiln compare. */
#include "tests/support/arrays.h"
#include "tests/support/scratch.h"

#include <stdio.h>

static void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

/* As the first version of the format has them, with no field that came later. */
static void write_result(const char *path, double sum, double sort, double spread,
                         const char *input) {
    char text[1024];
    snprintf(
        text, sizeof text,
        "{\"format\": \"kiln-bench\", \"version\": 1, \"devices\": [], \"rows\": ["
        "{\"name\": \"Sum_1D_f32\", \"outcome\": \"timed\", \"median_ms\": %g, \"spread\": %g},"
        "{\"name\": \"Sum_1D_f64\", \"outcome\": \"skipped\"},"
        "{\"name\": \"Sort_f32_DECENDING\", \"outcome\": \"timed\", \"median_ms\": %g, \"spread\": "
        "0,"
        " \"work\": {\"op\": \"sort\", \"inputs\": [{\"name\": \"%s\"}]}}]}",
        sum, spread, sort, input);
    write_text(path, text);
}

TEST(compare, verdicts_respect_the_noise_and_set_the_exit_status) {
    enter_scratch_directory();
    write_result("old.json", 10, 40, 0.01, "a");
    write_result("new.json", 12, 10, 0.01, "a");
    write_result("noisy.json", 12, 10, 0.3, "a");
    write_result("other.json", 10.2, 400, 0.01, "b");
    ASSERT_SHELL("$KILN compare old.json new.json | tr -s ' '", 0,
                 "Sum_1D_f32 10 12 0.83x slower\nSum_1D_f64 skipped skipped \nSort_f32_DECENDING "
                 "40 10 4.00x faster");
    ASSERT_SHELL("$KILN compare old.json new.json | tr -s ' '", 0,
                 " sort 1 1 0 0 4.00x\n sum 1 0 1 0 0.83x\n all 2 1 1 0 1.83x");
    ASSERT_SHELL("$KILN compare old.json new.json --fail-if-slower", 3, "slower or fail: 1");
    ASSERT_SHELL("$KILN compare old.json new.json --fail-if-slower --threshold 25", 0, "same");
    ASSERT_SHELL("$KILN compare old.json noisy.json --fail-if-slower", 0, "0.83x same");
    ASSERT_SHELL("$KILN compare old.json other.json --fail-if-slower", 0, "different work");
    ASSERT_SHELL("$KILN compare old.json --fail-if-slower", 3, "no row could be compared");
    ASSERT_SHELL("$KILN compare old.json new.json --baseline new | tr -s ' '", 0,
                 "12 10 1.20x faster");
}

TEST(compare, published_rows_that_did_other_work_stay_out_of_the_means) {
    enter_scratch_directory();
    write_result("own.json", 0.34, 40, 0, "a");
    ASSERT_SHELL("$KILN compare own.json --geforce --csv out.csv >/dev/null; grep "
                 "'Sort_f32_DECENDING.*1080' out.csv",
                 0, "not comparable,\"the published row sorted ascending");
    ASSERT_SHELL("$KILN compare own.json --geforce | tr -s ' ' | tail -n 2", 0,
                 " all 1 0 0 1 1.00x\n left out: 1 not comparable");
    ASSERT_SHELL("$KILN compare own.json --html page.html | grep -c GeForce; grep -o "
                 "'\"label\":\"GeForce' page.html | wc -l",
                 0, "0\n13\n");
    ASSERT_SHELL("$KILN compare $ROOT/bench/published/*.csv | tr -s ' ' | tail -n 1", 0,
                 " all 298 ");
}

#define TITLE "Kiln - Benchmark: Core - Row: Sum_1D_f32 (Microseconds)"

TEST(compare, every_form_of_a_result_reads_alike) {
    static const char composite[] =
        "<?xml version=\"1.0\"?><PhoronixTestSuite><System><Identifier>A</Identifier></System>"
        "<Result><Identifier>local/kiln</Identifier><Title>Kiln</Title>"
        "<Description>Row: Sum_1D_f32</Description><Scale>ms</Scale><Data><Entry>"
        "<Identifier>A</Identifier><Value>2.469</Value><RawString>2.46:2.48</RawString></Entry>"
        "<Entry><Identifier>B</Identifier><Value>1.2345</Value></Entry></Data></Result>"
        "</PhoronixTestSuite>";
    static const char kiln_csv[] = "title\nName;Outcome;Median_ms;Placement\n\n"
                                   "Sum_1D_f32;timed;2,469;A\nSum_1D_f32;Timed;1,2345;B\n";
    static const char *const forms[] = {
        "Run\n\n ,,\"A\",\"B\"\nProcessor,,x,y\n\n ,,\"A\",\"B\"\n\n\"" TITLE
        "\",LIB,2469,1234.5\n",
        "\xef\xbb\xbfMy notes;;;\r\n;;A;B\r\n;;;\r\n" TITLE ";lib;2.469;1.234,5\r\n",
        "sep=\\t\n\t\t\tA\tB\n\tkiln - row: SUM_1D_F32 (\xb5s)\tLIB\t2 469\t1,234.50\n",
        ",,A,B\r" TITLE ",LIB,\"2,469.00\",1.2345E+03\r\"Other (FPS)\",HIB,3,4",
        composite,
        kiln_csv,
    };
    enter_scratch_directory();
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        write_text("result", forms[i]);
        ASSERT_SHELL("$KILN compare result --csv out.csv >/dev/null && cat out.csv", 0,
                     "B\",1.2345,2,faster");
    }
}

TEST(compare, bad_files_are_explained) {
    static const char *const cases[][2] = {
        {";;A\n" TITLE ";LIB;1,234\n", "could be a fraction or thousands"},
        {",,A\n" TITLE ",LIB,fast\n", "row 2, field 3 is not a number"},
        {",,A\n" TITLE ",LIB,-1\n", "not a possible time"},
        {",,A\n" TITLE ",LIB,1,5\n", "more values than there are systems"},
        {TITLE ",LIB,1\n", "names the systems"},
        {",,caf\xe9\n" TITLE ",LIB,1\n", "not UTF-8"},
        {"<a><b></a>", "not valid XML"},
        {"{\"format\": \"kiln-bench\", \"version\": 2}", "newer Kiln"},
        {"{\"format\": ", "not valid JSON"},
        {"", "has no results"},
    };
    enter_scratch_directory();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_text("result", cases[i][0]);
        ASSERT_SHELL("$KILN compare result", 1, cases[i][1]);
    }
    write_result("own.json", 1, 1, 0, "a");
    ASSERT_SHELL("$KILN compare own.json --csv ./own.json", 1, "will not be written over");
}

TEST(compare, names_stay_text) {
    enter_scratch_directory();
    write_text("result",
               ",,\"=1+\"\"1\"\"\",</script><img src=x>\x1b[2J\nRow: @<b> (ms),LIB,1,2\n");
    ASSERT_SHELL(
        "$KILN compare result --csv out.csv --html page.html | grep -c '\x1b'; cat out.csv", 0,
        "0\nrow,family,result,ms,ratio,verdict,note\n\"'@<b>\",\"other\",\"'=1+\"\"1\"\"\",1,");
    ASSERT_SHELL("grep -c '<img\\|<b>' page.html; grep -c '</script>' page.html", 0, "0\n2\n");
}

TEST(compare, a_crossover_run_has_a_column_for_each_placement) {
    enter_scratch_directory();
    ASSERT_SHELL("$KILN bench --suite crossover 'Crossover_sum_1000' Crossover_sum_10000 --quick "
                 "--json r.json --csv r.csv --label box | tr -s ' '",
                 0, "never");
    ASSERT_SHELL("$KILN compare r.json r.csv --html page.html", 0,
                 "[2] box: all threads\n[3] box: opencl:0\n");
    ASSERT_SHELL("grep -c '\"size\":10000' page.html", 0, "1");
}
