package dev.openrec.backfill.audit;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.Progress;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.rebuild.BatchRun;
import dev.openrec.rebuild.Reading;
import dev.openrec.rebuild.Recomputed;
import dev.openrec.rebuild.Selection;
import dev.openrec.stores.redis.RedisPass;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes the snapshots that need it again, and before them their users' event sets, where those differ from history. */
public record Backfill(AuditRequest request, Duration olderThan, Scope scope) {
    /** The entities to look at: those of these kinds, and if {@code ids} is not null, with one of those ids. */
    public record Scope(Set<EntityKind> kinds, @Nullable Set<String> ids) implements Selection {
        @Override
        public boolean takes(String key, @Nullable Entity owner) {
            return owner != null && kinds.contains(owner.kind()) && (ids == null || ids.contains(owner.id()));
        }
    }

    /** {@code unknownIds} were asked for, but no event names them. {@code streamDied} is as in {@link Verify.Report}. */
    public record Report(Reading reading, Findings findings, boolean streamDied, List<String> unknownIds) {}

    public Report run(Clock clock, Progress progress) {
        RedisPass redis = request.checkedPass(true, progress);
        return BatchRun.run(Backfill.class, request.source(), clock, progress, run -> {
            Recomputed keys = request.keysOf(run);
            Findings findings = run.over(
                    redis, fence -> refresh(keys, request.audit(run.catalog(), keys, fence, true, false, null, false)));
            return new Report(
                    run.reading(),
                    findings,
                    request.isAheadOfDeadStream(findings, clock.instant()),
                    requireNonNullElse(scope.ids(), Set.<String>of()).stream()
                            .filter(id -> !findings.idsSeen.contains(id))
                            .toList());
        });
    }

    private Findings refresh(Recomputed keys, Audit audit) {
        Findings all = new Findings();
        if (scope.kinds().contains(EntityKind.USER)) {
            all.addAll(keys.eachEventSet("Checking event sets", scope, audit.eventSets(false)));
        }
        all.addAll(keys.eachEntity(
                "Refreshing snapshots",
                scope,
                audit.task(new SnapshotCheck(olderThan.toSeconds(), scope.ids() != null))));
        return all;
    }
}
