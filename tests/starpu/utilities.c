#include "starpu/fixture.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* Reversing the bits of each byte and of the result turns it into the usual CRC-32C, whose check value is
 * 0xE3069283. */
TEST(the_hash_is_crc32c)
{
	ck_assert_uint_eq(~starpu_hash_crc32c_string("\x8C\x4C\xCC\x2C\xAC\x6C\xEC\x1C\x9C", ~0U),
			  0xC14960C7);
	uint32_t pair[] = { 17, 1U << 31 };
	ck_assert_uint_eq(starpu_hash_crc32c_be(pair[1], starpu_hash_crc32c_be(pair[0], 5)),
			  starpu_hash_crc32c_be_n(pair, sizeof pair, 5));
}

TEST(times_are_in_microseconds)
{
	struct timespec start = { 1, 999999000 }, end = { 3, 500 };
	ck_assert_double_eq(starpu_timing_timespec_to_us(&end), 3000000.5);
	ck_assert_double_eq(starpu_timing_timespec_delay_us(&start, &end), 1000001.5);
	double before = starpu_timing_now();
	starpu_sleep(-1);
	starpu_sleep(0.002F);
	starpu_usleep(2000);
	ck_assert_double_ge(starpu_timing_now() - before, 3999);
}

TEST(the_environment_overrides_a_seed)
{
	srand48(9);
	long expected = lrand48();
	setenv("STARPU_RAND_SEED", "9", 1);
	starpu_srand48(1);
	ck_assert_int_eq(starpu_lrand48(), expected);
}

TEST(atomic_macros_give_what_starpu_gives)
{
	unsigned value = 1;
	ck_assert_uint_eq(STARPU_ATOMIC_ADD(&value, 2), 3);
	ck_assert_uint_eq(STARPU_ATOMIC_OR(&value, 4), 3);
	ck_assert(!STARPU_BOOL_COMPARE_AND_SWAP(&value, 3, 9));
	ck_assert_uint_eq(STARPU_VAL_COMPARE_AND_SWAP(&value, 7, 9), 7);
	ck_assert_uint_eq(value, 9);
}

static void check_and_exit(int status)
{
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	STARPU_CHECK_RETURN_VALUE(status++, "step %d", 2);
	_exit(status);
}

static int outcome_of_check(int status)
{
	int outcome;
	pid_t child = fork();
	if (child == 0)
		check_and_exit(status);
	ck_assert_int_eq(waitpid(child, &outcome, 0), child);
	return outcome;
}

TEST(a_check_evaluates_once_and_aborts_on_an_error)
{
	ck_assert_int_eq(WEXITSTATUS(outcome_of_check(0)), 1);
	assert_prints(ck_assert_int_eq(WTERMSIG(outcome_of_check(-ENODEV)), SIGABRT), "step 2",
		      strerror(ENODEV));
}

TEST(a_failed_try_lock_is_no_error)
{
	starpu_pthread_mutex_t mutex = STARPU_PTHREAD_MUTEX_INITIALIZER;
	STARPU_PTHREAD_MUTEX_LOCK(&mutex);
	ck_assert_int_eq(STARPU_PTHREAD_MUTEX_TRYLOCK(&mutex), EBUSY);
	STARPU_PTHREAD_MUTEX_UNLOCK(&mutex);
}
