#include "src/core/warp.h"

const task_kind warp_task = {.name = "warp"},
                colour_task = {.name = "colour", .takes_any_data = true};

colour_rule colour_rule_of(const task *conversion) {
    colour_rule rule = {0};
    for (int i = 0; i < RULE_LENGTH; i++) {
        if (conversion->outputs[0].dtype == KILN_F64)
            rule.doubles[i] = colour_of(conversion)->rule[i];
        else
            rule.singles[i] = (f32)colour_of(conversion)->rule[i];
    }
    return rule;
}
