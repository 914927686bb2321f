#include "starpu/layer.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_ROOM = 1024 };

int layer_fail(int code, const char *function, const char *format, ...)
{
	char cause[MESSAGE_ROOM];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(cause, sizeof cause, format, arguments);
	va_end(arguments);
	fprintf(stderr, "rill: %s: %s\n", function, cause);
	return rill_fail(code, "%s: %s", function, cause);
}

static bool is_silent(void)
{
	const char *text = getenv("STARPU_SILENT");
	bool silent = false;
	return text && parse_switch(text, &silent) && silent;
}

void layer_warn(const char *format, ...)
{
	if (is_silent())
		return;
	char text[MESSAGE_ROOM];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(text, sizeof text, format, arguments);
	va_end(arguments);
	fprintf(stderr, "rill: %s\n", text);
}

int layer_require_running(const char *function)
{
	if (rill_node_count() > 0)
		return 0;
	return layer_fail(-EPERM, function, "call starpu_init() first");
}
