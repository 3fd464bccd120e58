package dev.openrec.backfill.audit;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.backfill.audit.AuditTaskConfig.Action;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.rebuild.recompute.BatchRedisKeyFilter;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import dev.openrec.serving.batch.RedisBatchPass;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@code backfill} on Redis: rewrites the snapshots that are stale, after repairing their users' event sets.
 */
public record SnapshotRefreshJob(RedisAuditRequest request, Duration olderThan, Scope scope) {
    /** Selects the entities of these kinds and, unless {@code ids} is null, only those with one of the ids. */
    public record Scope(Set<EntityKind> kinds, @Nullable Set<String> ids) implements BatchRedisKeyFilter {
        @Override
        public boolean accepts(String key, @Nullable EntityRef owner) {
            return owner != null && kinds.contains(owner.kind()) && (ids == null || ids.contains(owner.id()));
        }
    }

    /**
     * {@code unknownIds} are the requested ids that no event names. For {@code streamDied}, see {@link
     * VerifyJob.Report}.
     */
    public record Report(
            HistoryScanPlan reading, AuditFindings findings, boolean streamDied, List<String> unknownIds) {}

    public Report run(Clock clock, ProgressListener progress) {
        Set<Action> actions =
                scope.ids() == null ? Set.of(Action.REPAIR) : Set.of(Action.REPAIR, Action.LIST_ENTITY_IDS);
        RedisBatchPass redis = request.checkedPass(actions, progress);
        return BatchJobContext.run("backfill", request.source(), clock, progress, run -> {
            RecomputedServingData keys = request.expectedKeys(run);
            AuditFindings findings = run.runRedisPass(
                    redis, fence -> refresh(keys, request.taskConfig(run.catalog(), keys, fence, actions, null)));
            return new Report(
                    run.scanPlan(),
                    findings,
                    request.isAheadOfDeadStream(findings, clock.instant()),
                    requireNonNullElse(scope.ids(), Set.<String>of()).stream()
                            .filter(id -> !findings.idsSeen.contains(id))
                            .toList());
        });
    }

    private AuditFindings refresh(RecomputedServingData keys, AuditTaskConfig config) {
        AuditFindings all = new AuditFindings();
        if (scope.kinds().contains(EntityKind.USER)) {
            all.addAll(keys.eachEventSet(
                    "Checking event sets", scope, AuditTaskConfig.onWholeSets(config.task(new EventSetCheck()))));
        }
        all.addAll(keys.eachEntity("Refreshing snapshots", scope, config.task(new RedisSnapshotCheck(olderThan))));
        return all;
    }
}
