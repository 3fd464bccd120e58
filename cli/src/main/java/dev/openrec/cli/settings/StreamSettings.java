package dev.openrec.cli.settings;

import dev.openrec.core.UsageException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the settings say of how a stream runs. */
public final class StreamSettings {
    private static final Pattern INTERVAL = Pattern.compile("(?i)0|([0-9]{1,6})\\s*(ms|s)");
    private static final int MOST_SLOTS = 32;

    private StreamSettings() {}

    /** Under Flink, data-processor's own key holds unless ours is set. */
    public static Duration checkpointInterval(Settings settings, boolean flink) {
        Setting key = flink
                        && settings.isNamed(Setting.CHECKPOINT_INTERVAL_MS)
                        && !settings.isNamed(Setting.STREAM_CHECKPOINT_MS)
                ? Setting.CHECKPOINT_INTERVAL_MS
                : Setting.STREAM_CHECKPOINT_MS;
        // Flink refuses a shorter one.
        return Duration.ofMillis(number(settings, key, flink ? 10 : 1, Integer.MAX_VALUE));
    }

    public static Duration outOfOrder(Settings settings) {
        return Duration.ofSeconds(number(settings, Setting.OUT_OF_ORDER_SECONDS, 0, Integer.MAX_VALUE));
    }

    public static int parallelism(Settings settings) {
        return number(settings, Setting.JOB_PARALLELISM, 1, MOST_SLOTS);
    }

    public static Duration flushInterval(Settings settings) {
        Matcher interval = INTERVAL.matcher(settings.textUnlessEmpty(Setting.SNAPSHOT_FLUSH_INTERVAL));
        if (!interval.matches()) {
            throw new UsageException(
                    Setting.SNAPSHOT_FLUSH_INTERVAL.key() + " must be 0, or a whole number and ms or s, as in 500ms");
        }
        return interval.group(1) == null
                ? Duration.ZERO
                : Duration.of(
                        Long.parseLong(interval.group(1)),
                        interval.group(2).length() == 1 ? ChronoUnit.SECONDS : ChronoUnit.MILLIS);
    }

    /** These keys are data-processor's, and are checked only by a command that uses them. */
    private static int number(Settings settings, Setting setting, int least, int most) {
        String value = settings.textUnlessEmpty(setting);
        setting.outside(
                        value,
                        least,
                        most,
                        "a whole number from " + least + (most < Integer.MAX_VALUE ? " to " + most : ""))
                .ifPresent(fault -> {
                    throw new UsageException(fault);
                });
        return Integer.parseInt(value);
    }
}
