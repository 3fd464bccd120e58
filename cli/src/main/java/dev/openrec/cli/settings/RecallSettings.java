package dev.openrec.cli.settings;

import dev.openrec.core.Progress;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.Dislikes;
import dev.openrec.core.message.Text;
import dev.openrec.core.recall.ActionWeights;
import dev.openrec.core.recall.BuildRules;
import dev.openrec.core.recall.ListRules;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.recall.Outlets;
import dev.openrec.stores.redis.Origin;
import dev.openrec.stores.redis.RedisAddress;
import dev.openrec.stores.redis.RedisPass;
import dev.openrec.stores.redis.Takeover;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What the settings say of recall. */
public final class RecallSettings {
    private static final Duration LONGEST_SPAN = Duration.ofDays(30);
    private static final int MOST_WEIGHTS = 100;

    private RecallSettings() {}

    public static BuildRules buildRules(Settings settings) {
        return new BuildRules(
                weights(settings),
                settings.integer(Setting.RECALL_MAX_ITEMS_PER_USER),
                settings.integer(Setting.RECALL_SHRINKAGE),
                settings.integer(Setting.RECALL_NEIGHBOURS),
                settings.integer(Setting.RECALL_HOT_ITEMS));
    }

    public static ListRules listRules(Settings settings) {
        return new ListRules(
                weights(settings),
                Set.copyOf(parts(settings.text(Setting.RECALL_EXCLUDE))),
                span(Setting.RECALL_WINDOW.key(), settings.textUnlessEmpty(Setting.RECALL_WINDOW)),
                span(Setting.RECALL_EXPIRY.key(), settings.textUnlessEmpty(Setting.RECALL_EXPIRY)),
                settings.integer(Setting.RECALL_LIST_SIZE));
    }

    /** A bare number is refused, since it could as well be meant as minutes. */
    public static Duration span(String name, String text) {
        Duration span = Times.span(name, text);
        if (text.strip().matches("[0-9]+") || span.isZero() || span.compareTo(LONGEST_SPAN) > 0) {
            throw new UsageException(name + " must be from 1s to 30d, with its unit, as in 10m.");
        }
        return span;
    }

    /** Where a build is served. */
    public static Outlets outlets(Settings settings, Location history, boolean adopt, Progress progress) {
        RedisAddress redis = RedisSettings.address(settings).orElse(null);
        return new Outlets(
                redis == null
                        ? null
                        : new RedisPass(
                                redis,
                                new Origin(redis, settings.data(), history),
                                new Takeover(adopt, false),
                                true,
                                progress),
                Places.hbase(settings).orElse(null),
                settings.text(Setting.RECALL_I2I_TABLE));
    }

    private static ActionWeights weights(Settings settings) {
        String key = Setting.RECALL_WEIGHTS.key();
        Map<String, Double> weights = new HashMap<>();
        for (String part : parts(settings.text(Setting.RECALL_WEIGHTS))) {
            String[] pair = part.split("\\s*=\\s*", 2);
            double weight =
                    pair.length == 2 && pair[1].matches("[0-9]+(\\.[0-9]+)?") ? Double.parseDouble(pair[1]) : -1;
            if (pair[0].isEmpty()
                    || (weight != 0 && (weight < ActionWeights.LEAST || weight > ActionWeights.GREATEST))) {
                throw new UsageException(
                        key + " takes pairs such as click=1,cart=2.5, each weight 0 or from 0.1 to 100, not "
                                + Text.quote(part) + ".");
            } else if (weight > 0 && Dislikes.isDislike(pair[0])) {
                throw new UsageException(key + " cannot give a dislike a weight: it shows no interest.");
            } else if (weights.put(pair[0], weight) != null) {
                throw new UsageException(key + " names " + Text.quote(pair[0]) + " twice.");
            } else if (weights.size() > MOST_WEIGHTS) {
                throw new UsageException(key + " may name up to " + MOST_WEIGHTS + " actions; * stands for the rest.");
            }
        }
        return ActionWeights.DEFAULT.with(weights);
    }

    private static List<String> parts(String list) {
        return Stream.of(list.split(","))
                .map(String::strip)
                .filter(part -> !part.isEmpty())
                .toList();
    }
}
