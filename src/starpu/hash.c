#include <starpu_hash.h>
#include <string.h>

#define CASTAGNOLI 0x1EDC6F41U

uint32_t starpu_hash_crc32c_be_n(const void *bytes, size_t count, uint32_t crc)
{
	for (size_t bit = 0; bit < 8 * count; bit++) {
		uint32_t input = (uint32_t)((const unsigned char *)bytes)[bit / 8] >> (7 - bit % 8);
		crc = (input ^ crc >> 31) & 1 ? crc << 1 ^ CASTAGNOLI : crc << 1;
	}
	return crc;
}

uint32_t starpu_hash_crc32c_be(uint32_t value, uint32_t crc)
{
	return starpu_hash_crc32c_be_n(&value, sizeof value, crc);
}

uint32_t starpu_hash_crc32c_be_ptr(void *pointer, uint32_t crc)
{
	return starpu_hash_crc32c_be_n(&pointer, sizeof pointer, crc);
}

uint32_t starpu_hash_crc32c_string(const char *text, uint32_t crc)
{
	return starpu_hash_crc32c_be_n(text, strlen(text), crc);
}
