package dev.openrec.backfill.audit;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.serving.KeyKind;
import dev.openrec.rebuild.BatchRun;
import dev.openrec.rebuild.Reading;
import dev.openrec.rebuild.Recomputed;
import dev.openrec.stores.export.Replacement;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.redis.RedisPass;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Compares every kind of served key with history, in the order that a restore writes them.
 * @param share of the keys, up to 1
 * @param seed that of the sample; null for the one after the last run's
 * @param saveExtra the path or URI of the file for messages made from extra keys; null for none
 * @param checkpointInterval that of the stream, if one runs
 */
public record Verify(
        AuditRequest request,
        double share,
        @Nullable Long seed,
        boolean repair,
        boolean prune,
        @Nullable String saveExtra,
        Duration checkpointInterval) {
    /** {@code streamDied} is whether keys are newer because a stream was killed, and has not started again. */
    public record Report(Reading reading, Sample sample, Findings findings, boolean streamDied) {}

    public Verify {
        if (saveExtra != null && (prune || request.dryRun())) {
            throw new UsageException(
                    "--save-extra cannot go with --prune or --dry-run. Save and import first; prune later.");
        }
        if (seed != null && (share == 1 || seed < 0)) {
            throw new UsageException("--seed takes a number from 0 up, and needs a --sample below 100%.");
        }
    }

    /** Whether it would write, were it not a dry run. */
    public boolean writes() {
        return repair || prune;
    }

    /** Whether Redis still has a key that is different or missing. */
    public boolean leavesFaults(Report report) {
        Findings findings = report.findings();
        return findings.faults() > (repair && !request.dryRun() ? findings.repairable() : 0);
    }

    public Report run(Clock clock, Progress progress) {
        if (saveExtra != null) {
            checkWritable(saveExtra);
        }
        RedisPass redis = request.checkedPass(writes(), progress);
        return BatchRun.run(Verify.class, request.source(), clock, progress, run -> {
            SampleSeeds seeds = SampleSeeds.in(request.source().data());
            Sample sample =
                    share == 1 ? Sample.ALL : new Sample(share, seed != null ? seed : seeds.nextFor(request.redis()));
            Location extraFolder = saveExtra == null ? null : run.staging().resolve("extra");
            Recomputed keys = request.keysOf(run);
            BusyKeys busy = new BusyKeys(request, run, checkpointInterval, clock, progress);
            Findings findings = run.over(redis, fence -> {
                Audit audit =
                        request.audit(run.catalog(), keys, fence, repair, prune, extraFolder, busy.isStreamRunning());
                Findings all = compare(keys, sample, audit);
                all.addAll(busy.recheck(all.toRecheck));
                return all;
            });
            if (!sample.isAll() && seed == null && !request.dryRun()) {
                seeds.movePast(sample, request.redis(), run.workspace());
            }
            if (findings.keys() == 0 && !sample.isAll()) {
                throw new OpenrecException(
                        "Nothing was checked: the sample has no key. Raise --sample, or leave it out.");
            }
            if (saveExtra != null) {
                save(findings.extraFiles, saveExtra);
            }
            return new Report(run.reading(), sample, findings, request.isAheadOfDeadStream(findings, clock.instant()));
        });
    }

    private static Findings compare(Recomputed keys, Sample sample, Audit audit) {
        Findings all = new Findings();
        all.addAll(keys.eachProfile(
                "Checking items", EntityType.ITEM, sample, audit.task(new ProfileCheck(KeyKind.ITEMS))));
        all.addAll(keys.eachScene("Checking new: sets", sample, audit.task(new NewSetCheck())));
        all.addAll(keys.eachProfile(
                "Checking users", EntityType.USER, sample, audit.task(new ProfileCheck(KeyKind.USERS))));
        all.addAll(keys.eachEventSet("Checking event sets", sample, audit.eventSets(true)));

        all.addAll(keys.eachKeyNotNamed("Looking for extra keys", audit.redis(), sample, audit.task(new ExtraCheck())));
        all.addAll(keys.eachEntity("Checking snapshots", sample, audit.task(new SnapshotCheck(null, false))));
        return all;
    }

    private static void checkWritable(String target) {
        Location file = Location.parse(target);
        if (file.isLocal()
                && (file.file().isDirectory() || !file.parent().file().canWrite())) {
            throw new OpenrecException("Cannot write to " + file + ". Name a file in a folder that you may write to.");
        }
    }

    private static void save(List<Location> parts, String target) {
        try {
            Replacement.ofFileNamed(target, out -> {
                for (Location part : parts) {
                    try (InputStream in = part.open()) {
                        in.transferTo(out);
                    }
                }
            });
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + Replacement.describe(target), e);
        }
    }
}
