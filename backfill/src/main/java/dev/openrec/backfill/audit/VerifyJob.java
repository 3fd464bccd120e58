package dev.openrec.backfill.audit;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.history.files.AtomicOutput;
import dev.openrec.history.files.FileLocation;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import dev.openrec.serving.batch.RedisBatchPass;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Compares every kind of served key with history, in the order that a restore writes them.
 * @param sampleFraction of the keys, up to 1
 * @param seed that of the sample; null for the one after the last run's
 * @param saveExtra the path or URI of the file for messages made from extra keys; null for none
 * @param checkpointInterval that of the stream, if one runs
 */
public record VerifyJob(
        AuditRequest request,
        double sampleFraction,
        @Nullable Long seed,
        boolean repair,
        boolean prune,
        @Nullable String saveExtra,
        Duration checkpointInterval) {
    /** {@code streamDied} is whether keys are newer because a stream was killed, and has not started again. */
    public record Report(HistoryScanPlan reading, KeySample sample, AuditFindings findings, boolean streamDied) {}

    public VerifyJob {
        if (saveExtra != null && (prune || request.dryRun())) {
            throw new UsageException(
                    "--save-extra cannot go with --prune or --dry-run. Save and import first; prune later.");
        }
        if (seed != null && (sampleFraction == 1 || seed < 0)) {
            throw new UsageException("--seed takes a number from 0 up, and needs a --sample below 100%.");
        }
    }

    /** Whether it would write, were it not a dry run. */
    public boolean writes() {
        return repair || prune;
    }

    /** Whether Redis still has a key that is different or missing. */
    public boolean leavesFaults(Report report) {
        AuditFindings findings = report.findings();
        return findings.faults() > (repair && !request.dryRun() ? findings.repairable() : 0);
    }

    public Report run(Clock clock, ProgressListener progress) {
        if (saveExtra != null) {
            checkWritable(saveExtra);
        }
        RedisBatchPass redis = request.checkedPass(writes(), progress);
        return BatchJobContext.run(VerifyJob.class, request.source(), clock, progress, run -> {
            KeySampleSeeds seeds = KeySampleSeeds.in(request.source().data());
            KeySample sample = sampleFraction == 1
                    ? KeySample.ALL
                    : new KeySample(sampleFraction, seed != null ? seed : seeds.nextFor(request.redis()));
            FileLocation extraFolder = saveExtra == null ? null : run.staging().resolve("extra");
            RecomputedServingData keys = request.expectedKeys(run);
            LiveKeyRecheckPass busy = new LiveKeyRecheckPass(request, run, checkpointInterval, clock, progress);
            AuditFindings findings = run.runRedisPass(redis, fence -> {
                AuditTaskConfig config = request.taskConfig(
                        run.catalog(), keys, fence, repair, prune, extraFolder, busy.isStreamRunning());
                AuditFindings all = compare(keys, sample, config);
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

    private static AuditFindings compare(RecomputedServingData keys, KeySample sample, AuditTaskConfig config) {
        AuditFindings all = new AuditFindings();
        all.addAll(keys.eachProfile(
                "Checking items", EntityType.ITEM, sample, config.task(new ProfileCheck(RedisKeyKind.ITEMS))));
        all.addAll(keys.eachScene("Checking new: sets", sample, config.task(new NewItemsSetCheck())));
        all.addAll(keys.eachProfile(
                "Checking users", EntityType.USER, sample, config.task(new ProfileCheck(RedisKeyKind.USERS))));
        all.addAll(keys.eachEventSet("Checking event sets", sample, config.eventSetTask(true)));

        all.addAll(
                keys.eachOrphanKey("Looking for extra keys", config.redis(), sample, config.task(new ExtraKeyCheck())));
        all.addAll(keys.eachEntity("Checking snapshots", sample, config.task(new SnapshotCheck(null, false))));
        return all;
    }

    private static void checkWritable(String target) {
        FileLocation file = FileLocation.parse(target);
        if (file.isLocal()
                && (file.file().isDirectory() || !file.parent().file().canWrite())) {
            throw new OpenrecException("Cannot write to " + file + ". Name a file in a folder that you may write to.");
        }
    }

    private static void save(List<FileLocation> parts, String target) {
        try {
            AtomicOutput.replaceFileNamed(target, out -> {
                for (FileLocation part : parts) {
                    try (InputStream in = part.open()) {
                        in.transferTo(out);
                    }
                }
            });
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + AtomicOutput.describe(target), e);
        }
    }
}
