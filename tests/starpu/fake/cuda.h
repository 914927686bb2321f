/* StarPU's headers include this one. The fake has no driver API. */
