package dev.openrec.ingest.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorInputStream;
import org.apache.commons.compress.compressors.xz.XZUtils;
import org.apache.commons.compress.compressors.zstandard.ZstdCompressorInputStream;
import org.apache.commons.compress.compressors.zstandard.ZstdUtils;

/** The compressed streams that can be read. Each may consist of several members or frames, as {@code cat} joins them. */
public enum Compression {
    GZIP,
    ZSTD,
    BZIP2,
    XZ;

    /** Enough for {@code xz -9}. The zstd library has its own limit of 128 MiB, outside the heap. */
    private static final int XZ_MEMORY_KIB = 80 << 10;

    /** Longer than the signature that Commons Compress checks, {@code BZh}, with which an id could start. */
    private static final Pattern BZIP2_START = Pattern.compile("BZh[1-9](1AY&SY|\\x17rE8P)");

    static Optional<Compression> of(byte[] start) {
        return Stream.of(values()).filter(kind -> kind.matches(start)).findFirst();
    }

    public InputStream decompress(InputStream in) throws IOException {
        return switch (this) {
            case GZIP -> new GzipCompressorInputStream(in, true);
            case ZSTD -> new ZstdCompressorInputStream(withLastByteApart(in));
            case BZIP2 -> new BZip2CompressorInputStream(in, true);
            case XZ -> new XZCompressorInputStream(in, true, XZ_MEMORY_KIB);
        };
    }

    /** The zstd library overlooks that the last frame is truncated if one read gives it that frame and the one before. */
    private static InputStream withLastByteApart(InputStream in) {
        return new PushbackInputStream(in) {
            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                int count = super.read(bytes, offset, length);
                if (count > 1) {
                    count--;
                    unread(bytes[offset + count]);
                }
                return count;
            }
        };
    }

    private boolean matches(byte[] start) {
        return switch (this) {
            case GZIP -> GzipCompressorInputStream.matches(start, start.length);
            case ZSTD -> ZstdUtils.matches(start, start.length);
            case BZIP2 -> BZIP2_START.matcher(new String(start, ISO_8859_1)).lookingAt();
            case XZ -> XZUtils.matches(start, start.length);
        };
    }
}
