#include "host/schedule/threads.h"

#include <math.h>

/* Outside these times for one thread the better choice is plain, so the other is never tried. */
#define SHORTEST_DOUBT 6e-6
#define LONGEST_DOUBT 500e-6
/* A trial that is this many times slower ends early. */
#define HOPELESS 1.5

enum {
    /* A choice is timed this many times running: the first runs wake threads and warm caches. */
    TIMED_RUNS = 4,
    /* Then a short task goes untimed for this many. */
    UNTIMED_RUNS = 60,
    /* A trial comes after this many times its expected time has been spent. */
    FIRST_TRIAL = 8,
    TRIAL_SPACING = 400
};

/* Until both have been timed, a team is taken to be at least twice as fast, once it has started. */
static void predict(machine *self, habit *past, const job *request) {
    experience *known = machine_experience(self, HOST);
    const device *host = memory_device(&self->memory, HOST);
    task_identity identity = request->identity;
    identity.one_thread = true;
    double one = experience_predict(known, host, identity, &request->task.work, &past->one_timed);
    identity.one_thread = false;
    double team = experience_predict(known, host, identity, &request->task.work, &past->team_timed);
    if (!past->team_timed)
        team = fmin(one / 2, fmax(team, one / host->compute_units)) + SECONDS_PER_WORKER;
    /* On a busy machine a team waits for whichever of its threads has lost its core. */
    past->team_is_slow = team > one;
    if (past->team_timed && !past->one_timed) one = fmax(one, team + SECONDS_PER_WORKER);
    past->one_thread_time = one;
    past->team_time = team;
}

/* A trial is of the choice that has not been timed; else of the loser, or while a device has the
 * work, of each in turn. */
static bool trial_is_alone(const habit *past, bool alone) {
    if (past->one_timed != past->team_timed) return past->team_timed;
    return past->device_time > 0 ? !past->tried_alone : !alone;
}

static void choose_anew(habit *past, int cores) {
    double one = past->one_thread_time, team = past->team_time;
    bool alone = cores == 1 || (one <= team && (past->one_timed || one < LONGEST_DOUBT)),
         other = trial_is_alone(past, alone);
    bool in_doubt = cores > 1 && one > SHORTEST_DOUBT &&
                    (fmin(one, team) < LONGEST_DOUBT || past->team_is_slow);
    bool both_timed = past->one_timed && past->team_timed;
    /* A team's trial costs two runs, and they can be slow where threads are slow to wake. */
    double cost = other ? (past->one_timed || one < LONGEST_DOUBT ? one : one * cores)
                        : team + 4 * SECONDS_PER_WORKER;
    past->on_trial =
        in_doubt && past->since_trial > (both_timed ? TRIAL_SPACING : FIRST_TRIAL) * cost;
    if (past->on_trial) {
        past->since_trial = 0;
        past->tried_alone = alone = other;
    }
    past->workers = alone ? 1 : (int)fmin(fmax(one / SECONDS_PER_WORKER, 2), cores);
    past->timed_runs = in_doubt ? TIMED_RUNS : 1;
    past->untimed_runs =
        past->on_trial || (alone ? one : team) > LONGEST_DOUBT || (in_doubt && !both_timed)
            ? 0
            : UNTIMED_RUNS;
}

/* One thread shows its time at once, and a team on its second run. */
static bool trial_is_lost(const habit *past) {
    if (!past->on_trial || TIMED_RUNS - past->timed_runs < (past->workers == 1 ? 1 : 2))
        return false;
    double best = fmin(fmin(past->one_thread_time, past->team_time),
                       past->device_time > 0 ? past->device_time : INFINITY);
    return (past->workers == 1 ? past->one_thread_time : past->team_time) > HOPELESS * best;
}

void threads_choose(machine *self, habit *past, job *request, decision *choice) {
    bool expired = past->timed_runs + past->untimed_runs == 0;
    if (expired || past->timed_runs > 0) predict(self, past, request);
    if (expired || trial_is_lost(past))
        choose_anew(past, memory_device(&self->memory, HOST)->compute_units);
    request->is_timed = past->timed_runs > 0;
    --*(request->is_timed ? &past->timed_runs : &past->untimed_runs);
    choice->workers = past->workers;
    choice->one_thread_time = past->one_thread_time;
    choice->team_time = past->team_time;
    double seconds = past->workers == 1 ? past->one_thread_time : past->team_time;
    past->since_trial += fmin(seconds, past->device_time > 0 ? past->device_time : seconds);
    choice->estimates[HOST] =
        (estimate){.able = true,
                   .built = true,
                   .timed = past->workers == 1 ? past->one_timed : past->team_timed,
                   .run = seconds};
}
