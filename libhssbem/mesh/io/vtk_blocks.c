/* Unpacks binary arrays. A plain one is its size and its bytes. A compressed one is the count of blocks, the size of a
 * block, the size of the last if that is shorter, the compressed size of each, and the blocks. */
#include "mesh/io/vtk_blocks.h"

#include <zlib.h>

#include "base/sizes.h"

typedef struct byte_stream {
    draft *mesh;
    vtk_packing packing;
    uint32_t bits; /* of base64, decoded and not yet taken */
    unsigned bit_count;
} byte_stream;

/* -1 for anything else. */
static int base64_digit(char c)
{
    if (c >= 'A' && c <= 'Z') {
        return c - 'A';
    }
    if (c >= 'a' && c <= 'z') {
        return c - 'a' + 26;
    }
    return is_digit(c) ? c - '0' + 52 : c == '+' ? 62 : c == '/' ? 63 : -1;
}

/* Padding can come in the middle, since a header may be encoded apart from its data. */
static void decode_base64(byte_stream *stream, size_t count, char *bytes)
{
    cursor *const in = &stream->mesh->in;
    for (size_t done = 0; done < count; in->at++) {
        const int digit = base64_digit(*in->at);
        if (digit >= 0) {
            stream->bits = stream->bits << 6 | (uint32_t)digit;
            stream->bit_count += 6;
        } else if (*in->at == '=') {
            stream->bit_count = 0;
        } else if (!is_space(*in->at)) {
            hsb_cursor_expected(in, "more base64");
            return;
        }
        if (stream->bit_count >= 8) {
            stream->bit_count -= 8;
            bytes[done++] = (char)(stream->bits >> stream->bit_count);
        }
    }
}

/* A cursor on the next `count` numbers, which is empty on failure. */
static cursor take(byte_stream *stream, size_t count, number_type type)
{
    cursor *const in = &stream->mesh->in;
    if (count > cursor_remaining(in) / number_size(type)) {
        hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "an array claims more than the %zu bytes that are left",
                        cursor_remaining(in));
    }
    const size_t size = cursor_ok(in) ? count * number_size(type) : 0;
    const char *start = in->at;
    if (stream->packing.base64) {
        char *const bytes = hsb_draft_allocate(stream->mesh, size, 1);
        if (bytes != NULL) {
            decode_base64(stream, size, bytes);
            start = bytes;
        }
    } else {
        in->at += size;
    }
    return (cursor){start, start, start + (cursor_ok(in) ? size : 0), stream->packing.byte_order, in->status};
}

static size_t take_size(byte_stream *stream)
{
    cursor number = take(stream, 1, stream->packing.header_type);
    const size_t size = hsb_read_size(&number, stream->packing.header_type);
    hsb_cursor_adopt(&stream->mesh->in, number.status);
    return size;
}

static void wrong_size(cursor *in, size_t byte_count)
{
    hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "the array does not have the %zu bytes that the counts call for",
                    byte_count);
}

static void inflate_block(byte_stream *stream, size_t packed_size, size_t size, char *bytes)
{
    cursor *const in = &stream->mesh->in;
    const cursor packed = take(stream, packed_size, UINT8);
    if (!cursor_ok(in)) {
        return;
    }
    uLongf inflated = size;
    const int result = uncompress((Bytef *)bytes, &inflated, (const Bytef *)packed.at, packed_size);
    if (result != Z_OK || inflated != size) {
        hsb_cursor_fail(in, result == Z_MEM_ERROR ? HSSBEM_ERROR_MEMORY : HSSBEM_ERROR_CORRUPT,
                        "a compressed block does not unpack to its %zu bytes", size);
    }
}

static cursor inflate_array(byte_stream *stream, size_t byte_count)
{
    cursor *const in = &stream->mesh->in;
    const size_t block_count = take_size(stream);
    const size_t block_size = take_size(stream);
    const size_t last_size = take_size(stream);
    if (block_size == 0 || block_count != size_divide_up(byte_count, block_size) ||
        last_size % block_size != byte_count % block_size) {
        wrong_size(in, byte_count);
    }
    cursor packed_sizes = take(stream, block_count, stream->packing.header_type);
    char *const bytes = hsb_draft_allocate(stream->mesh, byte_count, 1);
    if (bytes == NULL) {
        return *in;
    }
    for (size_t done = 0; done < byte_count && cursor_ok(in); done += block_size) {
        const size_t packed_size = hsb_read_size(&packed_sizes, stream->packing.header_type);
        hsb_cursor_adopt(in, packed_sizes.status);
        inflate_block(stream, packed_size, size_min(block_size, byte_count - done), bytes + done);
    }
    return (cursor){bytes, bytes, bytes + byte_count, stream->packing.byte_order, HSSBEM_OK};
}

cursor hsb_unpack_vtk_array(draft *mesh, vtk_packing packing, size_t byte_count)
{
    byte_stream stream = {.mesh = mesh, .packing = packing};
    if (packing.unread_compressor != NULL) {
        hsb_cursor_fail(&mesh->in, HSSBEM_ERROR_UNSUPPORTED, "%s is not read: save with zlib, or with no compression",
                        packing.unread_compressor);
    }
    if (!packing.compressed && take_size(&stream) != byte_count) {
        wrong_size(&mesh->in, byte_count);
    }
    const cursor contents = packing.compressed ? inflate_array(&stream, byte_count) : take(&stream, byte_count, UINT8);
    return cursor_ok(&mesh->in) ? contents : mesh->in;
}
