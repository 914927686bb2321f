/* Apart from the rig, since the workers' headers and the tests' both have a `struct gate`. */
#ifndef RILL_TESTS_ASLEEP_H
#define RILL_TESTS_ASLEEP_H

void wait_until_workers_sleep(void);

#endif
