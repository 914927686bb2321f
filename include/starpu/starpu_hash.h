/* CRC-32C, most significant bit first. Each call continues from `crc`. */
#ifndef RILL_STARPU_HASH_H
#define RILL_STARPU_HASH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

uint32_t starpu_hash_crc32c_be_n(const void *bytes, size_t count, uint32_t crc);
uint32_t starpu_hash_crc32c_be(uint32_t value, uint32_t crc);
uint32_t starpu_hash_crc32c_be_ptr(void *pointer, uint32_t crc); /* of the address itself */
uint32_t starpu_hash_crc32c_string(const char *text, uint32_t crc);

#ifdef __cplusplus
}
#endif

#endif
