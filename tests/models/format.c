/* The text of a file. */
#include "rig.h"

#include <stdio.h>

#define FIXTURE FIXTURES "/format-1.models"

static void assert_fixture_loads(const char *text)
{
	run_feeding("other", US);
	write_file(times_file(), text);
	capture_stderr();
	start_storing();
	assert_time("gemm", RILL_CPU, KIB, 412000);
	assert_time("gemm", RILL_CUDA, KIB, 9100);
	assert_time("gemm", RILL_CPU, MIB, 2500000000);
	assert_time("d\xc3\xa9j\xc3\xa0 \"vu\"\t\\ # 1\n", RILL_CPU, KIB, 77);
	ck_assert_int_eq(known_count(), 4);
	stop_rill();
	ck_assert_str_eq(restore_stderr(), "");
}

/* The fixture must never change: it also pins the hash of a shape. */
TEST(format_1_still_loads)
{
	assert_fixture_loads(read_file(FIXTURE));
}

static const struct {
	const char *start, *from, *to;
} edits[] = {
	{ "", "\n", "\r\n" },
	{ "", "\n", "\r" },
	{ "\xef\xbb\xbf", "\n", "\r\n" },
	{ "\n  \n# my notes\n\t", "\n", " \t\n\n  " },
	{ "", "\n", " # checked\n" },
	{ "", " cpu ", "\t CPU\t\t" },
	{ "", "]", " ] " },
	{ "", " [", "\xc2\xa0[" },
	{ "", "77]\n", "77]" },
};

TEST_EACH(a_file_that_an_editor_has_saved_loads, LENGTH(edits))
{
	char text[4096], *out = stpcpy(text, edits[_i].start);
	for (const char *in = read_file(FIXTURE); *in;) {
		bool matches = strncmp(in, edits[_i].from, strlen(edits[_i].from)) == 0;
		out = matches ? stpcpy(out, edits[_i].to) : mempcpy(out, in, 1);
		in += matches ? strlen(edits[_i].from) : 1;
	}
	*out = '\0';
	ck_assert_str_ne(text, read_file(FIXTURE));
	assert_fixture_loads(text);
}

static const struct {
	const char *name, *written;
} names[] = {
	{ " two  words ", "\" two  words \"" },
	{ "tab\tline\r\n", "\"tab\\x09line\\x0d\\x0a\"" },
	{ "\"a\" \\x41 'b' # [1]", "\"\\\"a\\\" \\\\x41 'b' # [1]\"" },
	{ "\xe8\xa1\x8c\xe5\x88\x97 \xf0\x9f\x98\x80", "\"\xe8\xa1\x8c\xe5\x88\x97 \xf0\x9f\x98\x80\"" },
	{ "caf\xe9 \xc2\x9b \xed\xa0\x80", "\"caf\\xe9 \\xc2\\x9b \\xed\\xa0\\x80\"" },
	{ "007", "\"007\"" },
	{ "1e3", "\"1e3\"" },
	{ "copy", "\"copy\"" },
	{ "../.%s", "\"../.%s\"" },
};

TEST_EACH(any_name_stays_the_text_that_it_was, LENGTH(names))
{
	run_feeding(names[_i].name, 5 * US);
	assert_contains(read_file(times_file()), names[_i].written);
	ck_assert_uint_eq(stored_time(names[_i].name), 5 * US);
}

TEST(the_first_200_bytes_of_a_name_count)
{
	char name[300];
	snprintf(name, sizeof name, "%0199d\xc3\xa9 and more", 0);
	run_feeding(name, 5 * US);
	assert_contains(read_file(times_file()), "000\\xc3\" cpu");
	name[200] = '\0';
	ck_assert_uint_eq(stored_time(name), 5 * US);
	name[199] = 'x';
	ck_assert_uint_eq(stored_time(name), 0);
}
