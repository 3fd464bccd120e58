package dev.openrec.core.snapshot;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.feature.EntityRef;
import java.util.HexFormat;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The fields that precede the features in a snapshot that openrec has written to Redis. They show whether the snapshot is
 * up to date, so that the rest need not be read.
 */
public record StoredSnapshotHead(
        long eventsDigest, long asOfTime, long lastEventTime, CatalogStamp stamp, OptionalLong exactUntil) {
    private static final int MAX_BYTES_WITHOUT_ID = 420;

    private static final String CUSTOM_FEATURES_SHA256 = ",\"" + ParsedRedisSnapshot.CUSTOM_FEATURES_SHA256 + "\":\"";

    /** JSON may escape a character as six bytes. */
    private static final int MAX_BYTES_PER_CHAR = 6;

    /** Returns how many bytes of this entity's snapshot {@link #parse} needs at most. */
    public static int maxBytesFor(EntityRef entity) {
        return MAX_BYTES_WITHOUT_ID
                + entity.kind().name().length()
                + MAX_BYTES_PER_CHAR * entity.id().length();
    }

    /** Returns empty unless the bytes start exactly as a snapshot with a revision and a digest does. */
    public static Optional<StoredSnapshotHead> parse(byte[] start) {
        Cursor in = new Cursor(new String(start, ISO_8859_1));
        try {
            in.number("{\"revision\":");
            long digest = HexFormat.fromHexDigitsToLong(in.text(",\"eventsDigest\":\""));
            in.text(",\"entityType\":\"");
            in.text(",\"entityId\":\"");
            long asOfTime = in.number(",\"asOfTime\":");
            long lastEventTime = in.number(",\"sourceWatermark\":");
            CatalogStamp stamp =
                    new CatalogStamp((int) in.number(",\"catalogVersion\":"), in.text(",\"catalogSha256\":\""));
            if (in.isAt(CUSTOM_FEATURES_SHA256)) {
                stamp = stamp.withCustomFeatures(in.text(CUSTOM_FEATURES_SHA256));
            }
            OptionalLong exactUntil =
                    in.isAt(",\"features\":{") ? OptionalLong.empty() : OptionalLong.of(in.number(",\"exactUntil\":"));
            return in.isAt(",\"features\":{")
                    ? Optional.of(new StoredSnapshotHead(digest, asOfTime, lastEventTime, stamp, exactUntil))
                    : Optional.empty();
        } catch (IllegalArgumentException otherLayout) {
            return Optional.empty();
        }
    }

    /** Reads fields in a known order. Each method takes the text that must precede the value. */
    private static final class Cursor {
        private final String json;
        private int at;

        Cursor(String json) {
            this.json = json;
        }

        boolean isAt(String text) {
            return json.startsWith(text, at);
        }

        long number(String before) {
            int start = skip(before);
            at = Math.max(start, json.indexOf(',', start));
            return Long.parseLong(json, start, at, 10);
        }

        /** Returns the text with its escapes as they are. */
        String text(String before) {
            int start = skip(before);
            for (at = start; at < json.length(); at += json.charAt(at) == '\\' ? 2 : 1) {
                if (json.charAt(at) == '"') {
                    return json.substring(start, at++);
                }
            }
            throw new IllegalArgumentException("The text after " + before + " does not end");
        }

        private int skip(String text) {
            if (!isAt(text)) {
                throw new IllegalArgumentException("Expected " + text);
            }
            return at + text.length();
        }
    }
}
