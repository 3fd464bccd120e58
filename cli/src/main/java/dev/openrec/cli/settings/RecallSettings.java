package dev.openrec.cli.settings;

import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import dev.openrec.recall.model.RecallBuildSettings;
import dev.openrec.recall.model.UserRecommendationSettings;
import dev.openrec.recall.store.RecallBuildPublisher;
import dev.openrec.serving.batch.RedisBatchPass;
import dev.openrec.serving.batch.RedisTakeoverOptions;
import dev.openrec.serving.redis.RedisOwnerRecord;

/** Builds recall's rules and its publisher from the settings. */
public final class RecallSettings {
    private RecallSettings() {}

    public static RecallBuildSettings buildRules(Settings settings) {
        return new RecallBuildSettings(
                settings.get(Setting.RECALL_WEIGHTS),
                settings.get(Setting.RECALL_MAX_ITEMS_PER_USER),
                settings.get(Setting.RECALL_SHRINKAGE),
                settings.get(Setting.RECALL_NEIGHBOURS),
                settings.get(Setting.RECALL_HOT_ITEMS));
    }

    public static UserRecommendationSettings listRules(Settings settings) {
        return new UserRecommendationSettings(
                settings.get(Setting.RECALL_WEIGHTS),
                settings.get(Setting.RECALL_EXCLUDE),
                settings.get(Setting.RECALL_WINDOW),
                settings.get(Setting.RECALL_EXPIRY),
                settings.get(Setting.RECALL_LIST_SIZE));
    }

    /** Returns a publisher for the Redis and the HBase that the settings name. */
    public static RecallBuildPublisher publisher(
            Settings settings, FileLocation history, RedisTakeoverOptions takeover, ProgressListener progress) {
        RedisBatchPass redis = RedisSettings.address(settings)
                .map(address -> RedisBatchPass.writing(
                        new RedisOwnerRecord(address, settings.data(), history), takeover, progress))
                .orElse(null);
        return new RecallBuildPublisher(
                redis, StoreAddressFactory.hbase(settings).orElse(null), settings.get(Setting.RECALL_I2I_TABLE));
    }
}
