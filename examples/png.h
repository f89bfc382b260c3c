// Writes an RGB picture as an uncompressed PNG, so that the examples need no library.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>

namespace png {

inline std::string big_endian(uint32_t value) {
  return {char(value >> 24), char(value >> 16), char(value >> 8), char(value)};
}

inline std::string chunk(const char* type, const std::string& data) {
  uint32_t crc = ~0u;
  for (unsigned char byte : type + data) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
  }
  return big_endian(data.size()) + type + data + big_endian(~crc);
}

// A zlib stream with one stored block for each row, which must be shorter than 64 KB.
inline std::string zlib_rows(const unsigned char* pixels, size_t row_bytes, size_t rows) {
  std::string stream = "\x78\x01";
  uint32_t sum = 1, sum_of_sums = 0;
  for (size_t y = 0; y < rows; ++y) {
    const std::string row = '\0' + std::string((const char*)pixels + y * row_bytes, row_bytes);
    const char low = char(row.size()), high = char(row.size() >> 8);
    stream += std::string{char(y + 1 == rows), low, high, char(~low), char(~high)} + row;
    for (unsigned char byte : row) {
      sum = (sum + byte) % 65521;
      sum_of_sums = (sum_of_sums + sum) % 65521;
    }
  }
  return stream + big_endian(sum_of_sums << 16 | sum);
}

// Returns false, with errno set, if the file cannot be written.
inline bool write(const char* path, const unsigned char* rgb, int width, int height) {
  const std::string eight_bit_rgb = {8, 2, 0, 0, 0};
  const std::string bytes = "\x89PNG\r\n\x1A\n" +
                            chunk("IHDR", big_endian(width) + big_endian(height) + eight_bit_rgb) +
                            chunk("IDAT", zlib_rows(rgb, 3 * width, height)) + chunk("IEND", "");
  std::FILE* file = std::fopen(path, "wb");
  if (!file) return false;
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  return std::fclose(file) == 0 && written;
}

}  // namespace png
