/* Keeps `fork` from copying a call that another thread is halfway through: the child would inherit
 * its locks and a half-written array. */
#pragma once

#include <stdbool.h>

/* Bracket a call that runs without the GVL. False means that a fork is under way, and that the call
 * must take the GVL back and run with it. */
bool begin_unlocked_call(void);
void end_unlocked_call(void);

/* Bracket a fork, with the GVL. The first waits until no call is running without it. */
void begin_fork(void);
void end_fork(void);
bool is_forking_thread(void);

/* For the child, before `end_fork`: the other threads are gone, with whatever they had counted. */
void forget_other_threads_calls(void);
