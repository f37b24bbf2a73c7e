/* Sees each method that a native gem defines, however the gem is loaded. A gem that imports a
 * function that Skerry lacks is refused there, and the methods of one that takes pointers are
 * wrapped, since nothing else would tell when it has finished with them. */
#pragma once

void watch_for_gems(void);
