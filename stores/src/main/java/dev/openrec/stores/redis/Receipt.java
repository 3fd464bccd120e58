package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.stores.files.StoredJson;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a stream leaves in Redis with each batch of writes. If Redis has this receipt, it has every batch before it.
 *
 * @param revision of the batch; each is greater than the last
 * @param complete false until everything has been published under {@code settings}
 * @param settings whatever shapes the served values, such as the catalog stamp
 * @param gate null unless the batches are those of {@link Lane}s
 * @param lacks why Redis lacks values although it took every batch; null if it does not. It is found out when the receipt
 *     is read, and never stored.
 */
public record Receipt(
        int format,
        long revision,
        boolean complete,
        String settings,
        @Nullable Gate gate,
        @Nullable String lacks) {
    static final String KEY = "openrec:stream";
    static final int FORMAT = 1;

    /**
     * A lane may write once it has all the input of this round, and until another batch job begins to write. Each stream's
     * rounds are greater than those of any before it.
     */
    public record Gate(long round, String batchJob) {}

    public static Receipt of(long revision, boolean complete, String settings) {
        return new Receipt(FORMAT, revision, complete, settings, null, null);
    }

    public Receipt behind(Gate next) {
        return new Receipt(format, revision, complete, settings, next, null);
    }

    Receipt lacking(String why) {
        return new Receipt(format, revision, complete, settings, gate, why);
    }

    static Optional<Receipt> in(Link link) {
        return link.callAfterAnyPause(jedis -> Optional.ofNullable(jedis.get(KEY.getBytes(UTF_8))))
                .flatMap(Receipt::parse);
    }

    /** Empty if it cannot be read: then nothing is known of what Redis holds, as when there is none. */
    static Optional<Receipt> parse(byte[] json) {
        return StoredJson.readIfKnown(json, Receipt.class, FORMAT);
    }
}
