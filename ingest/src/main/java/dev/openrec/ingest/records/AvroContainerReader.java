package dev.openrec.ingest.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.TextLine;
import dev.openrec.ingest.avro.AvroJsonDecoder;
import dev.openrec.ingest.input.Compression;
import dev.openrec.ingest.input.ExpansionLimit;
import dev.openrec.ingest.input.SampledLines;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.commons.compress.compressors.deflate.DeflateCompressorInputStream;
import org.apache.commons.compress.compressors.deflate.DeflateParameters;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/**
 * Reads the records of an Avro object container file. Avro's own reader allocates whatever length a file claims, and
 * takes a file that is cut off inside a block for a complete one.
 */
final class AvroContainerReader implements SampledLines.Source {
    private static final int MAX_HEADER_BYTES = 8 << 20;
    private static final int MAX_BLOCK_BYTES = 48 << 20;

    private final BinaryDecoder file;
    private final ExpansionLimit expansion;
    private final AvroJsonDecoder decoder;
    private final String codec;
    private final byte[] syncMarker;
    private BinaryDecoder block = decoderOf(new byte[0]);
    private long leftInBlock;
    private long number;

    AvroContainerReader(InputStream in, ExpansionLimit expansion) throws IOException {
        this.expansion = expansion;
        file = DecoderFactory.get().binaryDecoder(in, null);
        file.skipFixed(DataFileConstants.MAGIC.length);
        Map<String, String> metadata = readMetadata(file);
        syncMarker = read(file, DataFileConstants.SYNC_SIZE, MAX_HEADER_BYTES);
        codec = metadata.getOrDefault(DataFileConstants.CODEC, DataFileConstants.NULL_CODEC);
        try {
            decoder = new AvroJsonDecoder(
                    AvroJsonDecoder.newSchemaParser().parse(metadata.getOrDefault(DataFileConstants.SCHEMA, "")));
        } catch (RuntimeException e) {
            throw new IOException(
                    OpenrecException.because("its Avro schema is invalid", e).getMessage());
        }
    }

    @Override
    public @Nullable TextLine next() throws IOException {
        while (leftInBlock == 0) {
            if (!block.isEnd()) {
                throw damaged("a block has more bytes than records");
            }
            if (file.isEnd()) {
                return null;
            }
            readBlock();
        }
        leftInBlock--;
        number++;
        try {
            return JsonRecordReader.lineOf(decoder.read(block), number);
        } catch (RejectionException e) {
            // Only a record's own content says where the next one starts.
            throw new IOException("record " + number + ": " + e.detail());
        }
    }

    private static Map<String, String> readMetadata(BinaryDecoder in) throws IOException {
        Map<String, String> metadata = new HashMap<>();
        int bytesLeft = MAX_HEADER_BYTES;
        for (long count = in.readLong(); count != 0; count = in.readLong()) {
            if (count < 0) {
                // A negative count is followed by the size of the entries.
                in.readLong();
            }
            for (long left = Math.abs(count); left != 0; left--) {
                byte[] key = read(in, in.readLong(), bytesLeft);
                byte[] value = read(in, in.readLong(), bytesLeft - key.length);
                bytesLeft -= key.length + value.length + 100;
                metadata.put(new String(key, UTF_8), new String(value, UTF_8));
            }
        }
        return metadata;
    }

    private void readBlock() throws IOException {
        leftInBlock = file.readLong();
        byte[] stored = read(file, file.readLong(), MAX_BLOCK_BYTES);
        if (!Arrays.equals(read(file, syncMarker.length, MAX_BLOCK_BYTES), syncMarker)) {
            throw damaged("a block does not end with the file's sync marker");
        }
        byte[] records = decompress(stored);
        expansion.add(records.length);
        if (leftInBlock < 0 || leftInBlock > records.length) {
            throw damaged("a block of " + records.length + " bytes claims " + leftInBlock + " records");
        }
        block = decoderOf(records);
    }

    private byte[] decompress(byte[] stored) throws IOException {
        InputStream in = new ByteArrayInputStream(stored);
        return switch (codec) {
            case DataFileConstants.NULL_CODEC -> stored;
            case DataFileConstants.SNAPPY_CODEC -> unsnappy(stored);
            case DataFileConstants.DEFLATE_CODEC -> readExpanded(inflate(in));
            case DataFileConstants.ZSTANDARD_CODEC -> readExpanded(Compression.ZSTD.decompress(in));
            case DataFileConstants.BZIP2_CODEC -> readExpanded(Compression.BZIP2.decompress(in));
            case DataFileConstants.XZ_CODEC -> readExpanded(Compression.XZ.decompress(in));
            default -> throw new IOException("its Avro codec " + Strings.quote(codec) + " is not known");
        };
    }

    private static InputStream inflate(InputStream in) {
        DeflateParameters raw = new DeflateParameters();
        raw.setWithZlibHeader(false);
        return new DeflateCompressorInputStream(in, raw);
    }

    /** A Snappy block ends with the CRC-32 of its uncompressed bytes. */
    private static byte[] unsnappy(byte[] stored) throws IOException {
        int length = stored.length - Integer.BYTES;
        if (length <= 0 || !Snappy.isValidCompressedBuffer(stored, 0, length)) {
            throw damaged("a block is not valid Snappy");
        }
        byte[] records = new byte[checked(Snappy.uncompressedLength(stored, 0, length), MAX_BLOCK_BYTES)];
        Snappy.uncompress(stored, 0, length, records, 0);
        CRC32 checksum = new CRC32();
        checksum.update(records);
        if ((int) checksum.getValue() != ByteBuffer.wrap(stored).getInt(length)) {
            throw damaged("a block does not match its checksum");
        }
        return records;
    }

    private static byte[] readExpanded(InputStream in) throws IOException {
        try (in) {
            byte[] records = in.readNBytes(MAX_BLOCK_BYTES);
            if (in.read() >= 0) {
                throw new IOException("an Avro block expands to over " + (MAX_BLOCK_BYTES >> 20) + " MiB");
            }
            return records;
        }
    }

    private static byte[] read(BinaryDecoder in, long length, int limit) throws IOException {
        byte[] bytes = new byte[checked(length, limit)];
        in.readFixed(bytes);
        return bytes;
    }

    private static int checked(long length, int limit) throws IOException {
        if (length < 0 || length > limit) {
            throw damaged("it claims a length of " + length + " bytes, where a header may have "
                    + (MAX_HEADER_BYTES >> 20) + " MiB and a block " + (MAX_BLOCK_BYTES >> 20) + " MiB");
        }
        return (int) length;
    }

    private static BinaryDecoder decoderOf(byte[] bytes) {
        return DecoderFactory.get().binaryDecoder(bytes, null);
    }

    private static IOException damaged(String sign) {
        return new IOException("the Avro file is damaged: " + sign);
    }
}
