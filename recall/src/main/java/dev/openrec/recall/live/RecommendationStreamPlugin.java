package dev.openrec.recall.live;

import dev.openrec.recall.model.UserRecommendationSettings;
import dev.openrec.recall.store.RecommendationRowStore;
import dev.openrec.stream.listener.ListenerState;
import dev.openrec.stream.listener.StreamListener;
import dev.openrec.stream.listener.StreamPlugin;
import dev.openrec.stream.runtime.StreamContext;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives the stream a new {@link RecommendationPublisher} at each start or restart. */
class RecommendationStreamPlugin implements StreamPlugin {
    private final StreamContext context;
    private final UserRecommendationSettings rules;
    private final RecallModelSource models;
    private final @Nullable Supplier<RecommendationRowStore> connectHBase;

    /** {@code connectHBase} is null without HBase. */
    RecommendationStreamPlugin(
            StreamContext context,
            UserRecommendationSettings rules,
            RecallModelSource models,
            @Nullable Supplier<RecommendationRowStore> connectHBase) {
        this.context = context;
        this.rules = rules;
        this.models = models;
        this.connectHBase = connectHBase;
    }

    @Override
    public String stateLayout() {
        return LiveRecallState.layoutFor(rules);
    }

    @Override
    public StreamListener newListener(ListenerState state, Sink redis) {
        RecommendationRowStore table = connectHBase == null ? null : connectHBase.get();
        if (table != null) {
            try {
                table.createIfMissing();
            } catch (RuntimeException e) {
                table.close();
                throw e;
            }
        }
        return new RecommendationPublisher(context, new LiveRecallState(state, rules), models, redis, table);
    }
}
