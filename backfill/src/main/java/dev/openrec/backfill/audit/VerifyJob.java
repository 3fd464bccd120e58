package dev.openrec.backfill.audit;

import dev.openrec.backfill.audit.AuditTaskConfig.Action;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.history.files.AtomicOutputFile;
import dev.openrec.history.files.FileLocation;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.rebuild.recompute.OrphanRedisKeyFinder;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import dev.openrec.serving.batch.RedisBatchPass;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@code verify}: compares every kind of served key with history, in the order in which a restore writes
 * them.
 *
 * @param sampleFraction the fraction of the keys to check, up to 1
 * @param seed the sample's seed; null to continue where the last run's sample ended
 * @param saveExtra the path or URI of a file for messages made from extra keys; null to save none
 * @param checkpointInterval the stream's checkpoint interval, used if a stream is running
 */
public record VerifyJob(
        RedisAuditRequest request,
        double sampleFraction,
        @Nullable Long seed,
        boolean repair,
        boolean prune,
        @Nullable String saveExtra,
        Duration checkpointInterval) {
    /** {@code streamDied} is true if keys are newer because a stream was killed and has not been restarted. */
    public record Report(HistoryScanPlan reading, RedisKeySample sample, AuditFindings findings, boolean streamDied) {}

    public VerifyJob {
        if (saveExtra != null && (prune || request.dryRun())) {
            throw new UsageException(OptionNameInMessage.SAVE_EXTRA + " cannot go with " + OptionNameInMessage.PRUNE
                    + " or " + OptionNameInMessage.DRY_RUN + ". Save and import first; prune later.");
        }
        if (seed != null && (sampleFraction == 1 || seed < 0)) {
            throw new UsageException(OptionNameInMessage.SEED + " takes a number from 0 up, and needs a "
                    + OptionNameInMessage.SAMPLE + " below 100%.");
        }
    }

    /** Whether the job writes to Redis, or would if this were not a dry run. */
    public boolean writes() {
        return repair || prune;
    }

    /** Whether a key is still different or missing after this run. */
    public boolean leavesFaults(Report report) {
        AuditFindings findings = report.findings();
        return findings.faults() > (repair && !request.dryRun() ? findings.repairable() : 0);
    }

    public Report run(Clock clock, ProgressListener progress) {
        if (saveExtra != null) {
            checkWritable(saveExtra);
        }
        Set<Action> actions = EnumSet.of(Action.REPORT_EXTRA_MEMBERS);
        if (repair) {
            actions.add(Action.REPAIR);
        }
        if (prune) {
            actions.add(Action.PRUNE);
        }
        RedisBatchPass redis = request.checkedPass(actions, progress);
        return BatchJobContext.run("verify", request.source(), clock, progress, run -> {
            KeySampleSeedStore seeds = KeySampleSeedStore.in(request.source().data());
            RedisKeySample sample = sampleFraction == 1
                    ? RedisKeySample.ALL
                    : new RedisKeySample(sampleFraction, seed != null ? seed : seeds.nextFor(request.redis()));
            FileLocation extraFolder = saveExtra == null ? null : run.staging().resolve("extra");
            RecomputedServingData keys = request.expectedKeys(run);
            LiveKeyRecheckPass liveKeys = new LiveKeyRecheckPass(request, run, checkpointInterval, clock);
            AuditFindings findings = run.runRedisPass(redis, fence -> {
                Set<Action> passActions = EnumSet.copyOf(actions);
                if (liveKeys.isStreamRunning()) {
                    passActions.add(Action.LIST_KEYS_TO_RECHECK);
                }
                AuditFindings all =
                        compare(keys, sample, request.taskConfig(run.catalog(), keys, fence, passActions, extraFolder));
                all.addAll(liveKeys.recheck(all.toRecheck));
                return all;
            });
            if (!sample.isAll() && seed == null && !request.dryRun()) {
                seeds.movePast(sample, request.redis(), run.workspace());
            }
            if (findings.keys() == 0 && !sample.isAll()) {
                throw new OpenrecException("Nothing was checked: the sample has no key. Raise "
                        + OptionNameInMessage.SAMPLE + ", or leave it out.");
            }
            if (saveExtra != null) {
                save(findings.extraFiles, saveExtra);
            }
            return new Report(run.scanPlan(), sample, findings, request.isAheadOfDeadStream(findings, clock.instant()));
        });
    }

    private static AuditFindings compare(RecomputedServingData keys, RedisKeySample sample, AuditTaskConfig config) {
        AuditFindings all = new AuditFindings();
        try (OrphanRedisKeyFinder orphans = new OrphanRedisKeyFinder(keys, config.redis(), sample.owners())) {
            all.addAll(
                    keys.eachProfile("Checking items", EntityType.ITEM, sample, config.task(new RedisProfileCheck())));
            all.addAll(keys.eachScene("Checking new: sets", sample, config.task(new NewItemsSetCheck())));
            all.addAll(
                    keys.eachProfile("Checking users", EntityType.USER, sample, config.task(new RedisProfileCheck())));
            all.addAll(keys.eachEventSet(
                    "Checking event sets", sample, AuditTaskConfig.onWholeSets(config.task(new EventSetCheck()))));
            all.addAll(orphans.eachOrphanKey(config.task(new ExtraKeyCheck())));
        }
        all.addAll(keys.eachEntity("Checking snapshots", sample, config.task(new RedisSnapshotCheck())));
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
            AtomicOutputFile.replaceFileNamed(target, out -> {
                for (FileLocation part : parts) {
                    try (InputStream in = part.open()) {
                        in.transferTo(out);
                    }
                }
            });
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + AtomicOutputFile.describe(target), e);
        }
    }
}
