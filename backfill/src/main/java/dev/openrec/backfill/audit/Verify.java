package dev.openrec.backfill.audit;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.serving.KeyKind;
import dev.openrec.rebuild.BatchRun;
import dev.openrec.rebuild.Reading;
import dev.openrec.rebuild.Recomputed;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.redis.RedisPass;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Clock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Compares every kind of served key with history, in the order that a restore writes them.
 *
 * @param saveExtra the file for messages made from extra keys; null for none
 */
public record Verify(
        AuditRequest request,
        Sample sample,
        boolean repair,
        boolean prune,
        @Nullable File saveExtra) {
    /** {@code streamDied} is whether keys are newer because a stream was killed, and has not started again. */
    public record Report(Reading reading, Findings findings, boolean streamDied) {}

    public Verify {
        if (saveExtra != null && (prune || request.dryRun())) {
            throw new UsageException(
                    "--save-extra cannot go with --prune or --dry-run. Save and import first; prune later.");
        }
    }

    /** Whether it would write, were it not a dry run. */
    public boolean writes() {
        return repair || prune;
    }

    /** Whether Redis still has a key that is different or missing. */
    public boolean leavesFaults(Report report) {
        Findings findings = report.findings();
        return (repair && !request.dryRun() ? findings.leftToOtherJob() : findings.faults()) > 0;
    }

    public Report run(Clock clock, Progress progress) {
        RedisPass redis = request.checkedPass(writes(), progress);
        if (saveExtra != null
                && (saveExtra.isDirectory()
                        || !Files.isWritable(saveExtra.toPath().toAbsolutePath().resolveSibling(".")))) {
            throw new OpenrecException(
                    "Cannot write to " + saveExtra + ". Name a file in a folder that you may write to.");
        }
        return BatchRun.run(Verify.class, request.source(), clock, progress, run -> {
            Location extraFolder = saveExtra == null ? null : run.staging().resolve("extra");
            Recomputed keys = request.keysOf(run);
            Findings findings = run.over(
                    redis,
                    fence -> compare(keys, request.audit(run.catalog(), keys, fence, repair, prune, extraFolder)));
            if (findings.keys() == 0 && !sample.equals(Sample.ALL)) {
                throw new OpenrecException(
                        "Nothing was checked: the sample has no key. Raise --sample, or leave it out.");
            }
            if (saveExtra != null) {
                save(findings.extraFiles, saveExtra);
            }
            return new Report(run.reading(), findings, request.isAheadOfDeadStream(findings, clock.instant()));
        });
    }

    private Findings compare(Recomputed keys, Audit audit) {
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

    private static void save(List<Location> parts, File target) {
        try (OutputStream out = Files.newOutputStream(target.toPath())) {
            for (Location part : parts) {
                try (InputStream in = part.open()) {
                    in.transferTo(out);
                }
            }
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + target, e);
        }
    }
}
