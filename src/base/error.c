#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[MESSAGE_SIZE];
static FAST_THREAD_LOCAL unsigned messages_set;

const char *rill_last_error(void)
{
	return message;
}

int rill_fail(int code, const char *format, ...)
{
	/* An argument may be the current message. */
	char text[MESSAGE_SIZE];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(text, sizeof text, format ? format : "no reason was given", arguments);
	va_end(arguments);
	memcpy(message, text, strlen(text) + 1);
	messages_set++;
	return code;
}

int error_add_context(int code, const char *format, ...)
{
	char context[MESSAGE_SIZE];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(context, sizeof context, format, arguments);
	va_end(arguments);
	return rill_fail(code, "%s: %s", context, message);
}

unsigned error_count(void)
{
	return messages_set;
}

int error_explain(int status, unsigned earlier_count, const char *who)
{
	return status && earlier_count == messages_set ? rill_fail(status, "%s returned %d", who, status)
						       : status;
}

void error_save(struct saved_error *saved, int code)
{
	saved->code = code;
	if (code)
		memcpy(saved->message, message, strlen(message) + 1);
}

int error_restore(const struct saved_error *saved)
{
	return saved->code ? rill_fail(saved->code, "%s", saved->message) : 0;
}

void warning(const char *format, ...)
{
	char text[2 * MESSAGE_SIZE];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(text, sizeof text, format, arguments);
	va_end(arguments);
	fprintf(stderr, "rill: %s\n", text);
}
