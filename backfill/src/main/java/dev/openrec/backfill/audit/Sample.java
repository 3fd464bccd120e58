package dev.openrec.backfill.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.Digests;
import dev.openrec.core.UsageException;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.Decimals;
import dev.openrec.rebuild.Selection;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A share of the keys, picked by their hash, and so the same on every run. */
public record Sample(double share) implements Selection {
    public static final Sample ALL = new Sample(1);

    /** As in {@code 1%} or {@code 0.5%}. */
    public static Sample parse(String text) {
        BigDecimal percent = text.endsWith("%") ? Decimals.parse(text.substring(0, text.length() - 1)) : null;
        if (percent == null || percent.signum() <= 0 || percent.doubleValue() > 100) {
            throw new UsageException("--sample takes a share above 0% and up to 100%, with its sign, as in 1%.");
        }
        return new Sample(percent.movePointLeft(2).doubleValue());
    }

    @Override
    public boolean takes(String key, @Nullable Entity owner) {
        return share == 1
                || Integer.toUnsignedLong(ByteBuffer.wrap(Digests.md5().digest(key.getBytes(UTF_8)))
                                .getInt())
                        < share * 0x1p32;
    }
}
