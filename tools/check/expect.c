/* Comparisons of what rill did with what the model predicted. */
#include "layouts.h"
#include "run.h"

#include <stdarg.h>

bool expect(const struct record *record, bool holds, int datum, const char *format, ...)
{
	if (holds)
		return true;
	struct mismatch mismatch = { .step = record->step->number, .datum = datum };
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(mismatch.text, sizeof mismatch.text, format, arguments);
	va_end(arguments);
	verdict_add(record->run->verdict, &mismatch);
	return false;
}

static int sole_datum(const struct step *step)
{
	return step->use_count == 1 ? (int)step->uses[0].datum : NO_DATUM;
}

bool expect_success(const struct record *record, const char *what, int status)
{
	return !status || expect(record, false, sole_datum(record->step), "%s gave %d: %s", what, status,
				 rill_last_error());
}

bool expect_status(const struct record *record, const char *what, int status, failure_set allowed)
{
	if (!allowed)
		return expect_success(record, what, status);
	for (unsigned failure = 0; failure < FAILURE_KINDS; failure++)
		if ((allowed >> failure & 1) && status == failure_code(failure))
			return true;
	return expect(record, false, sole_datum(record->step), "%s gave %d, not the error %d%s", what, status,
		      failure_code((unsigned)__builtin_ctzll(allowed)),
		      allowed & (allowed - 1) ? " or another upstream" : "");
}

bool expect_outcome(const struct record *record, const char *what, int status)
{
	return expect_status(record, what, status, record->step->expected.status);
}

bool expect_value(const struct record *record, const char *when, const struct array *actual)
{
	const unsigned char *expected = record->step->expected.value;
	const failure_set *states = record->step->expected.states;
	size_t count = array_count(actual), size = actual->element_size;
	size_t wrong = 0, first = 0;
	for (size_t i = 0; expected && i < count; i++)
		if (!(states && states[i]) &&
		    memcmp(actual->ptr + array_offset(actual, i), expected + i * size, size) != 0 && !wrong++)
			first = i;
	return expect(record, !wrong, sole_datum(record->step),
		      "%s, %zu of %zu elements are wrong, starting with element %zu", when, wrong, count,
		      first);
}

/* Also copies the view to `array`. */
bool expect_view(const struct record *record, unsigned use, const rill_view *view, struct array *array)
{
	unsigned datum = record->step->uses[use].datum;
	const struct datum *registered = &record->run->program->data[datum];
	bool is_strided = registered->layout == LAYOUT_STRIDED;
	if (!expect(record, view->ptr || is_strided, (int)datum, "the view of use %u has no descriptor", use))
		return false;
	*array = array_of_view(view, registered->layout);
	bool right = array_same_shape(array, &registered->array) && (array->ptr || !array_count(array));
	for (unsigned dim = array->dims; right && is_strided && dim < 2; dim++)
		right = view->shape[dim] == 1;
	return expect(record, right, (int)datum, "the view of use %u is not of the registered shape", use);
}
