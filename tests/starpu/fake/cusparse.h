/* starpu.h includes this one where it exists, and the real one needs the real runtime. */
