package dev.openrec.backfill.audit;

import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.DecimalText;
import dev.openrec.history.tables.BucketHash;
import dev.openrec.history.tables.OwnerSelection;
import dev.openrec.rebuild.recompute.BatchRedisKeyFilter;
import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * A fraction of the keys: those whose owner has a {@link BucketHash} that lies in one range of the ring of 32-bit numbers. The seed determines
 * where the range begins. The range of {@link #nextSeed} begins where this one ends, so consecutive samples whose
 * fractions add up to 1 cover every key.
 */
public record RedisKeySample(double fraction, long seed) implements BatchRedisKeyFilter {
    public static final RedisKeySample ALL = new RedisKeySample(1, 0);

    private static final long RING = BucketHash.RANGE;

    /**
     * Multiplies the seed, to put the ranges of neighbouring seeds far apart. It is odd, so each start has one seed.
     */
    private static final long SPREAD = 0x9E3779B1L;

    /** Parses a percentage, such as {@code 1%} or {@code 0.5%}. */
    public static double parseFraction(String text) {
        BigDecimal percent = text.endsWith("%") ? DecimalText.parse(text.substring(0, text.length() - 1)) : null;
        if (percent == null || percent.signum() <= 0 || percent.doubleValue() > 100) {
            throw new UsageException(OptionNameInMessage.SAMPLE
                    + " takes a share above 0% and up to 100%, with the percent sign, as in 1%.");
        }
        return percent.movePointLeft(2).doubleValue();
    }

    public boolean isAll() {
        return fraction == 1;
    }

    @Override
    public OwnerSelection owners() {
        return new OwnerSelection.HashRange(start(), width());
    }

    long nextSeed() {
        long inverse =
                BigInteger.valueOf(SPREAD).modInverse(BigInteger.valueOf(RING)).longValue();
        return Math.floorMod((start() + width()) * inverse, RING);
    }

    private long start() {
        return Math.floorMod(seed * SPREAD, RING);
    }

    private long width() {
        return (long) Math.ceil(fraction * RING);
    }
}
