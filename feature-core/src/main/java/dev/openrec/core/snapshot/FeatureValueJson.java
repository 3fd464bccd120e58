package dev.openrec.core.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** Formats a feature's value as it stands in a snapshot. */
public final class FeatureValueJson {
    private FeatureValueJson() {}

    public static String of(@Nullable Object value) {
        return new String(new JsonByteWriter(64).value(value).toBytes(), UTF_8);
    }
}
