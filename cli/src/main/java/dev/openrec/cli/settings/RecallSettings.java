package dev.openrec.cli.settings;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.DislikeParser;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.FileLocation;
import dev.openrec.recall.model.ActionWeights;
import dev.openrec.recall.model.RecallBuildRules;
import dev.openrec.recall.model.RecommendationRules;
import dev.openrec.recall.store.RecallBuildPublisher;
import dev.openrec.serving.batch.RedisBatchPass;
import dev.openrec.serving.batch.RedisTakeoverOptions;
import dev.openrec.serving.redis.RedisOwnership;
import dev.openrec.serving.redis.connection.RedisAddress;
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

    public static RecallBuildRules buildRules(Settings settings) {
        return new RecallBuildRules(
                weights(settings),
                settings.integer(Setting.RECALL_MAX_ITEMS_PER_USER),
                settings.integer(Setting.RECALL_SHRINKAGE),
                settings.integer(Setting.RECALL_NEIGHBOURS),
                settings.integer(Setting.RECALL_HOT_ITEMS));
    }

    public static RecommendationRules listRules(Settings settings) {
        return new RecommendationRules(
                weights(settings),
                Set.copyOf(parts(settings.text(Setting.RECALL_EXCLUDE))),
                span(Setting.RECALL_WINDOW.key(), settings.textUnlessEmpty(Setting.RECALL_WINDOW)),
                span(Setting.RECALL_EXPIRY.key(), settings.textUnlessEmpty(Setting.RECALL_EXPIRY)),
                settings.integer(Setting.RECALL_LIST_SIZE));
    }

    /** A bare number is refused, since it could as well be meant as minutes. */
    public static Duration span(String name, String text) {
        Duration span = TimeArguments.span(name, text);
        if (text.strip().matches("[0-9]+") || span.isZero() || span.compareTo(LONGEST_SPAN) > 0) {
            throw new UsageException(name + " must be from 1s to 30d, with its unit, as in 10m.");
        }
        return span;
    }

    /** Where a build is served. */
    public static RecallBuildPublisher outlets(
            Settings settings, FileLocation history, boolean adopt, ProgressListener progress) {
        RedisAddress redis = RedisSettings.address(settings).orElse(null);
        return new RecallBuildPublisher(
                redis == null
                        ? null
                        : new RedisBatchPass(
                                redis,
                                new RedisOwnership(redis, settings.data(), history),
                                new RedisTakeoverOptions(adopt, false),
                                true,
                                progress),
                StoreSettings.hbase(settings).orElse(null),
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
                    || (weight != 0 && (weight < ActionWeights.MIN_WEIGHT || weight > ActionWeights.MAX_WEIGHT))) {
                throw new UsageException(
                        key + " takes pairs such as click=1,cart=2.5, each weight 0 or from 0.1 to 100, not "
                                + Strings.quote(part) + ".");
            } else if (weight > 0 && DislikeParser.isDislike(pair[0])) {
                throw new UsageException(key + " cannot give a dislike a weight: it shows no interest.");
            } else if (weights.put(pair[0], weight) != null) {
                throw new UsageException(key + " names " + Strings.quote(pair[0]) + " twice.");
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
