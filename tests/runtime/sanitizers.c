/* A test asks for more memory than there is, and a sanitizer would rather stop the process than refuse. */

#define DEFAULT_OPTIONS(tool)                                                                                \
	__attribute__((visibility("default")))                                                               \
	const char *tool##_options(void) __asm__("__" #tool "_default_options");                             \
	const char *tool##_options(void)                                                                     \
	{                                                                                                    \
		return "allocator_may_return_null=1";                                                        \
	}

DEFAULT_OPTIONS(asan)
DEFAULT_OPTIONS(tsan)
