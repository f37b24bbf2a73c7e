/* Keeps `fork` from copying a call that another thread is halfway through: the child would inherit
 * its locks and a half-written array. Also gives the child the arrays that are on a GPU. */
#pragma once

#include <stdbool.h>

/* Bracket a call that runs without the GVL. False means that a fork is under way, and that the call
 * must take the GVL back and run with it. */
bool begin_unlocked_call(void);
void end_unlocked_call(void);

void guard_forks(void);
