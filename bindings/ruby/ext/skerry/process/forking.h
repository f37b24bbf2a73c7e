/* Hooks `fork`, to hold off other threads' calls and give the child the arrays that are on a GPU.
 */
#pragma once

void guard_forks(void);
