/* Rebinding data, and changing arguments. */
#include "replay/recorded.h"

TEST_EACH(a_rebound_copy_reads_the_new_source, 2)
{
	start_cpus(2);
	int one = 1, two = 2, out = 0;
	rill_data *ones = register_int(&one, "ones"), *twos = register_int(&two, "twos");
	rill_data *target = register_int(&out, "target");
	begin_recording();
	assert_ok(rill_copy(target, ones, NULL));
	rill_recording *recording = end_recording();
	if (_i) {
		begin_recording();
		replay(recording);
		rill_recording_destroy(recording);
		recording = end_recording();
	}
	ck_assert_int_eq(read_int(target), 0);
	replay(recording);
	ck_assert_int_eq(read_int(target), 1);
	assert_ok(rill_rebind(recording, ones, twos));
	assert_ok(rill_unregister(ones));
	replay(recording);
	ck_assert_int_eq(read_int(target), 2);
	rill_recording_destroy(recording);
	stop_rill();
}

TEST(changes_leave_earlier_replays_alone)
{
	start_cpus(2);
	int a = 0, b = 0;
	rill_data *first = register_int(&a, "a"), *second = register_int(&b, "b");
	begin_recording();
	submit_digit(first, 1);
	assert_ok(rill_prefetch(first, RILL_HOST, RILL_R));
	ck_assert_uint_eq(rill_recorded_tasks(), 1);
	submit_digit(first, 2);
	submit_digit(first, 3);
	rill_recording *recording = end_recording();
	struct gate gate = { 0 };
	hold_worker(&gate, first, RILL_RW);
	replay(recording);
	assert_ok(rill_set_argument(recording, 1, &(int){ 7 }, sizeof(int)));
	replay(recording);
	assert_ok(rill_rebind(recording, first, second));
	assert_ok(rill_set_argument(recording, 2, &(int){ 9 }, sizeof(int)));
	replay(recording);
	rill_recording_destroy(recording);
	atomic_store(&gate.open, true);
	ck_assert_int_eq(read_int(first), 123173);
	ck_assert_int_eq(read_int(second), 179);
	stop_rill();
}
