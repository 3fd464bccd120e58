package dev.openrec.backfill.audit;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.rebuild.recompute.ServedKeyFilter;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import dev.openrec.serving.batch.RedisBatchPass;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes the snapshots that need it again, and before them their users' event sets, where those differ from history. */
public record SnapshotRefreshJob(AuditRequest request, Duration olderThan, Scope scope) {
    /** The entities to look at: those of these kinds, and if {@code ids} is not null, with one of those ids. */
    public record Scope(Set<EntityKind> kinds, @Nullable Set<String> ids) implements ServedKeyFilter {
        @Override
        public boolean accepts(String key, @Nullable Entity owner) {
            return owner != null && kinds.contains(owner.kind()) && (ids == null || ids.contains(owner.id()));
        }
    }

    /** {@code unknownIds} were asked for, but no event names them. {@code streamDied} is as in {@link VerifyJob.Report}. */
    public record Report(
            HistoryScanPlan reading, AuditFindings findings, boolean streamDied, List<String> unknownIds) {}

    public Report run(Clock clock, ProgressListener progress) {
        RedisBatchPass redis = request.checkedPass(true, progress);
        return BatchJobContext.run(SnapshotRefreshJob.class, request.source(), clock, progress, run -> {
            RecomputedServingData keys = request.expectedKeys(run);
            AuditFindings findings = run.runRedisPass(
                    redis,
                    fence -> refresh(keys, request.taskConfig(run.catalog(), keys, fence, true, false, null, false)));
            return new Report(
                    run.reading(),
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
            all.addAll(keys.eachEventSet("Checking event sets", scope, config.eventSetTask(false)));
        }
        all.addAll(keys.eachEntity(
                "Refreshing snapshots",
                scope,
                config.task(new SnapshotCheck(olderThan.toSeconds(), scope.ids() != null))));
        return all;
    }
}
